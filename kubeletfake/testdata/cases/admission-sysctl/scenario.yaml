apiVersion: podsim/v1
kind: Scenario
name: admission-sysctl
description: >-
  The pod sets a sysctl that the kubelet does not allow.
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
