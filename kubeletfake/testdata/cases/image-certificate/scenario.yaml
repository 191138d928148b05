apiVersion: podsim/v1
kind: Scenario
name: image-certificate
description: >-
  The registry's certificate is signed by an unknown authority.
pods:
  - containers:
      app: {pull: {error: certificate}}
steps:
  - apply: {file: pod.yaml}
  - wait: 50s
