apiVersion: podsim/v1
kind: Scenario
description: An eviction that leaves the pod Succeeded still fails a regular workspace.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: kubelet, outcome: succeeded}
  - expect: {phase: Stopped, conditions: {Failed: True, BackupComplete: True}}
