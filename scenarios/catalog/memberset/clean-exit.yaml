apiVersion: podsim/v1
kind: Scenario
description: A server that exits 0 is Terminated as succeeded, and is replaced all the same.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - exit: {code: 0}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", reason: Succeeded}]}]}}}
  - expect: {phase: Ready, cel: size(allPods) == 2}
