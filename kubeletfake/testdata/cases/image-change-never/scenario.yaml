apiVersion: podsim/v1
kind: Scenario
name: image-change-never
description: >-
  app runs until stopped and exits 0 on SIGTERM, with either image. Outside actions: at 3.8 s image of app
  patched to 127.0.0.1:5000/busybox:2.
pods:
  - images:
      "*:2": {pull: {}}
steps:
  - apply: {file: pod.yaml}
  - wait: 3.8s
  - patch: {strategic: {spec: {containers: [{name: app, image: '127.0.0.1:5000/busybox:2'}]}}}
  - wait: 21.2s
