apiVersion: podsim/v1
kind: Scenario
name: admission-host-port
description: >-
  The pod is created with nodeName set, and wants a host port that another pod has.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: holder}, spec: {nodeName: node-1, containers: [{name: app, image: app, ports: [{containerPort: 80, hostPort: 8080}]}]}}
  - wait: 5s
  - apply: {file: pod.yaml}
  - wait: 15s
