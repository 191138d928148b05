apiVersion: podsim/v1
kind: Scenario
description: Each new sandbox runs version-check again, until it backs off. It never failed, so the pod stays.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 2, restartPolicy: Always, stateful: false}]}}
  - kill: {pod: {kind: Pod, nth: 1}, sandbox: true}
  - kill: {pod: {kind: Pod, nth: 1}, sandbox: true}
  - expect: {phase: Ready, cel: size(allPods) == 2}
