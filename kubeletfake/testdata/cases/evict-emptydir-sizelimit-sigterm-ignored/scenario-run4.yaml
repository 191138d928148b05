apiVersion: podsim/v1
kind: Scenario
name: evict-emptydir-sizelimit-sigterm-ignored
description: >-
  After 2 s app writes 20 MiB to an emptyDir (sizeLimit 5 MiB); it keeps running and ignores SIGTERM.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 18.4s
  - evict: {by: kubelet, outcome: killed}
  - wait: 8s
