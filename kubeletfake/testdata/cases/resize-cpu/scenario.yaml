apiVersion: podsim/v1
kind: Scenario
name: resize-cpu
description: >-
  app runs until stopped. Outside actions: at 4.2 s CPU request resized to 100m.
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - patch: {subresource: resize, strategic: {spec: {containers: [{name: app, resources: {requests: {cpu: 100m}}}]}}}
  - wait: 15.8s
