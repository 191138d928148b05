apiVersion: podsim/v1
kind: Scenario
name: node-reboot-during-failing-pull-never
description: >-
  The first two pulls fail. At 8 s the kubelet stops, and at 10 s the node reboots.
pods:
  - containers:
      app: {pull: {error: unavailable, times: 2}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 2s
  - node: {action: reboot}
  - wait: 2m
