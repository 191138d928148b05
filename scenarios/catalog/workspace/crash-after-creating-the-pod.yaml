apiVersion: podsim/v1
kind: Scenario
description: A controller that crashes between creating the pod and recording it finds the pod again.
target: workspace
steps:
  - controller: {action: crash, after: {verb: create, resource: pods}}
  - create: {}
  - expect: {phase: Running, match: {status: {podStarts: 1}}, cel: size(allPods) == 1}
