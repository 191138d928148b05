apiVersion: podsim/v1
kind: Scenario
description: >-
  An eviction fails the workspace with the pod's reason and message, and the content is still backed up.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: kubelet}
  - expect:
      phase: Stopped
      conditions: {BackupComplete: True}
      cel: >-
        object.status.conditions.exists(c, c.type == 'Failed' && c.message == 'Evicted: ' + allPods[0].status.message)
