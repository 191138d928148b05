apiVersion: podsim/v1
kind: Scenario
description: A deleted workspace shows Terminating until its pod has stopped, and takes its storage with it.
target: devworkspace
pods:
  - containers: {tools: {onTerm: {after: 4s}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - delete: {}
  - expect: {phase: Terminating, cel: size(pods) == 1, for: 2s}
  - expect: {absent: true}
  - expect: {object: PersistentVolumeClaim/dw-a, absent: true}
