apiVersion: podsim/v1
kind: Scenario
name: node-reboot-during-failing-pull-never
description: >-
  The first two pulls fail. Outside actions: at 8 s the kubelet was stopped; at 17.7 s it was back after a
  reboot.
pods:
  - containers:
      app: {pull: {error: unavailable, times: 2}}
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: down}
  - wait: 9.7s
  - node: {action: reboot}
  - wait: 110s
