apiVersion: podsim/v1
kind: Scenario
description: A failure is reported once, and cleaned up, while the cache of workspaces runs behind.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - watch: {resource: workspaces, lag: 5s}
  - oomKill: {}
  - expect: {phase: Stopped, conditions: {Failed: True, BackupComplete: True}}
  - never: {cel: size(allPods) > 1}
