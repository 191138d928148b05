apiVersion: podsim/v1
kind: Scenario
description: Pods are still inspected while the database cannot be asked.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - do: {action: database, view: error}
  - exit: {code: 1}
  - expect: {phase: Ready, cel: size(allPods) == 2}
