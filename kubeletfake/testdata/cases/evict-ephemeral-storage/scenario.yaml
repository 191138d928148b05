apiVersion: podsim/v1
kind: Scenario
name: evict-ephemeral-storage
description: >-
  After 2 s app writes 20 MiB to its root filesystem (limit 5 MiB); it keeps running and ignores SIGTERM.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 21.0s
  - evict: {by: kubelet, outcome: killed}
  - wait: 8s
