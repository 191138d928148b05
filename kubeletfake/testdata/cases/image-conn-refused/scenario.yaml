apiVersion: podsim/v1
kind: Scenario
name: image-conn-refused
description: >-
  Nothing listens on the registry port; app never starts.
pods:
  - containers:
      app: {pull: {error: refused}}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
