apiVersion: podsim/v1
kind: Scenario
name: shutdown-refused
description: >-
  The pod is created with nodeName set while the node shuts down, held up by a pod that ignores SIGTERM.
  Outside actions: at 35.8 s the node was back.
pods:
  - match: {name: holder}
    containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: holder}, spec: {containers: [{name: app, image: app}]}}
  - wait: 5s
  - node: shutdown
  - wait: 3s
  - apply: {file: pod.yaml}
  - wait: 35.8s
  - node: up
  - wait: 15s
