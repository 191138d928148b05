apiVersion: podsim/v1
kind: Scenario
name: pressure-disk-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 9.6 s the kubelet found the node short; at 30.4 s it reported that
  this was over.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 9.6s
  - node: {action: pressure, resource: disk}
  - wait: 20.8s
  - node: relieve
  - wait: 8s
