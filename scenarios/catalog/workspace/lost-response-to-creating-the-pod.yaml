apiVersion: podsim/v1
kind: Scenario
description: A create that took effect though its response was lost gives one pod.
target: workspace
steps:
  - api: {verb: create, resource: pods, fault: lostResponse}
  - create: {}
  - expect: {phase: Running, match: {status: {podStarts: 1}}, cel: size(allPods) == 1}
