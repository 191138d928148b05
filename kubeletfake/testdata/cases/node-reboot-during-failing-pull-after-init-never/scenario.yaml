apiVersion: podsim/v1
kind: Scenario
name: node-reboot-during-failing-pull-after-init-never
description: >-
  init exits 0, and the first two pulls for app fail. Outside actions: at 8 s the kubelet was stopped; at 38.2
  s it was back after a reboot.
pods:
  - containers:
      app: {pull: {error: unavailable, times: 2}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 30.2s
  - node: {action: reboot}
  - wait: 110s
