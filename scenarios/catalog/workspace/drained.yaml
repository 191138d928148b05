apiVersion: podsim/v1
kind: Scenario
description: The Eviction API deletes the pod, and a container that ends for that reason has not failed.
target: workspace
options: {backupTakes: 4s}
pods:
  - containers: {workspace: {onTerm: {exit: 143}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: api}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
  - never: {conditions: {Failed: True}}
