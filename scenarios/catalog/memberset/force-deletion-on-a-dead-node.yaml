apiVersion: podsim/v1
kind: Scenario
description: A pod that a dead node left looking alive is deleted by force, and its member moves to another node.
target: memberset
nodes: 2
options: {forceDeleteAfter: 20s}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - node: {action: cordon, of: Pod}
  - node: {action: down, of: Pod}
  - delete: {object: Pod}
  - expect: {cel: "size(allPods) == 1 && pods[0].status.phase == 'Running'", for: 15s}
  - expect: {phase: Ready, cel: size(allPods) == 2}
