apiVersion: podsim/v1
kind: Scenario
name: evict-emptydir-sizelimit
description: >-
  After 2 s app writes 20 MiB to an emptyDir (sizeLimit 5 MiB); it keeps running and exits 0 on SIGTERM.
steps:
  - apply: {file: pod.yaml}
  - wait: 60.3s
  - evict: {by: kubelet, outcome: unknown}
  - wait: 8s
