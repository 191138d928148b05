apiVersion: podsim/v1
kind: Scenario
description: An evicted pod can be Succeeded with every step at exit 0. The run has still failed.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: kubelet, outcome: succeeded, container: step-build}
  - expect: {object: Pod, phase: Succeeded}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.startsWith('the pod was evicted')"}
