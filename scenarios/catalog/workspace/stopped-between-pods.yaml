apiVersion: podsim/v1
kind: Scenario
description: A workspace that is stopped while it waits to replace a rejected pod gets no other.
target: workspace
pods:
  - reject: OutOfmemory
steps:
  - create: {}
  - expect: {conditions: {PodRejected: True}}
  - do: {action: stop}
  - expect: {phases: [Pending, Stopping, Stopped]}
  - never: {cel: size(allPods) > 1}
  - never: {conditions: {Failed: True}}
