apiVersion: podsim/v1
kind: Scenario
description: An eviction is named before the steps that it killed.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: kubelet, container: step-build}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.startsWith('the pod was evicted')"}
