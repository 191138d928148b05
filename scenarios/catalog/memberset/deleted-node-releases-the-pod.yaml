apiVersion: podsim/v1
kind: Scenario
description: Pod GC leaves a deleted node's pod looking alive; its member is Terminated all the same, and moves.
target: memberset
nodes: 2
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {phase: Ready}
  - node: {action: delete, of: Pod}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True"}, {type: Ready, status: "False"}]}]}}, within: 2m}
  - expect: {phase: Ready, cel: size(allPods) == 2}
