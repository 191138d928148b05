apiVersion: podsim/v1
kind: Scenario
description: The kubelet restarts nothing in a pod that has ended, whatever its restart policy.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {phase: Ready}
  - evict: {by: kubelet}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", reason: Failed}]}]}}, within: 2m}
  - expect: {phase: Ready, cel: size(allPods) == 2}
