apiVersion: podsim/v1
kind: Scenario
name: pressure-pid-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 15.0 s the kubelet found the node short; at 50.1 s it reported that
  this was over.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
  - node: {action: pressure, resource: pid}
  - wait: 35.1s
  - node: relieve
  - wait: 8s
