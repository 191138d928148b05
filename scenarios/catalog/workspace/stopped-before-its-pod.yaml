apiVersion: podsim/v1
kind: Scenario
description: A workspace that is stopped before the controller has seen it never gets a pod.
target: workspace
steps:
  - controller: {action: stop}
  - create: {}
  - do: {action: stop}
  - controller: {action: start}
  - expect: {phases: [Pending, Stopping, Stopped]}
  - never: {cel: size(allPods) > 0}
