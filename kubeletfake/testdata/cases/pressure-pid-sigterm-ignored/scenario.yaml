apiVersion: podsim/v1
kind: Scenario
name: pressure-pid-sigterm-ignored
description: >-
  app ignores SIGTERM. Outside actions: at 10.8 s the kubelet found the node short; at 41.4 s it reported that
  this was over.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 10.8s
  - node: {action: pressure, resource: pid}
  - wait: 30.6s
  - node: relieve
  - wait: 8s
