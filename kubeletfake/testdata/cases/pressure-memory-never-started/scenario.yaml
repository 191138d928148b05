apiVersion: podsim/v1
kind: Scenario
name: pressure-memory-never-started
description: >-
  The registry lacks the image. Outside actions: at 7.3 s the kubelet found the node short; at 31.6 s it
  reported that this was over.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 7.3s
  - node: {action: pressure, resource: memory}
  - wait: 24.3s
  - node: relieve
  - wait: 8s
