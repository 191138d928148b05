apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 9.1 s the kubelet found the node short; at 39.5 s it reported that
  this was over.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 9.1s
  - node: {action: pressure, resource: memory}
  - wait: 30.4s
  - node: relieve
  - wait: 8s
