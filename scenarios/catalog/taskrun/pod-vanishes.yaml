apiVersion: podsim/v1
kind: Scenario
description: A run whose pod is gone fails, and gets no other.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - controller: {action: stop}
  - delete: {object: Pod, force: true}
  - controller: {action: start}
  - expect: {phase: Failed, for: 2s}
  - never: {cel: size(allPods) > 1}
