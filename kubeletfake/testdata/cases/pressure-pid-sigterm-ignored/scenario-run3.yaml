apiVersion: podsim/v1
kind: Scenario
name: pressure-pid-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 13.0 s the kubelet found the node short; at 41.7 s it reported that
  this was over.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 13s
  - node: {action: pressure, resource: pid, outcome: unknown}
  - wait: 28.7s
  - node: relieve
  - wait: 8s
