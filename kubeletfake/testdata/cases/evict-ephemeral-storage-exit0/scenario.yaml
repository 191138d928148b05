apiVersion: podsim/v1
kind: Scenario
name: evict-ephemeral-storage-exit0
description: >-
  After 2 s app writes 20 MiB to its root filesystem (limit 5 MiB); it keeps running and exits 0 on SIGTERM.
steps:
  - apply: {file: pod.yaml}
  - wait: 8.7s
  - evict: {by: kubelet, outcome: succeeded}
  - wait: 8s
