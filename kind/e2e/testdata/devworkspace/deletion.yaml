apiVersion: podsim/v1
kind: Scenario
description: A deleted workspace takes its pod and its storage with it.
target: devworkspace
steps:
  - create: {}
  - expect: {phase: Running}
  - delete: {}
  - expect: {phase: Terminating}
  - expect: {absent: true}
  - expect: {object: Pod, absent: true}
  - expect: {object: PersistentVolumeClaim/dw-a, absent: true}
