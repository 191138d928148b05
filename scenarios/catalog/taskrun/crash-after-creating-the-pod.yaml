apiVersion: podsim/v1
kind: Scenario
description: A controller that crashes between creating the pod and recording it finds the pod again.
target: taskrun
steps:
  - controller: {action: crash, after: {verb: create, resource: pods}}
  - create: {}
  - expect: {phase: Succeeded, cel: size(allPods) == 1, within: 2m}
