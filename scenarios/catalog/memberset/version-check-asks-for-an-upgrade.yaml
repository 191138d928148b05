apiVersion: podsim/v1
kind: Scenario
description: Exit 11 sets the upgrade flag while the pod is still Pending, and the next pod upgrades.
target: memberset
pods:
  - match: {nth: 1}
    containers: {version-check: {runs: [{after: 1s, exit: 11}]}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {cel: "object.status.members[0].upgrade && pods[0].status.phase == 'Pending'"}
  - expect: {phase: Ready, cel: "!object.status.members[0].upgrade && pods[0].spec.initContainers[0].name == 'upgrade'"}
