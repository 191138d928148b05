apiVersion: podsim/v1
kind: Scenario
description: A pod that was created without the controller or its cache hearing of it is still the only one.
target: taskrun
steps:
  - watch: {resource: pods, lag: 5s}
  - api: {verb: create, resource: pods, fault: lostResponse}
  - create: {}
  - expect: {phase: Succeeded, cel: size(allPods) == 1, within: 2m}
