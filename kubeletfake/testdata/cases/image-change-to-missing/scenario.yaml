apiVersion: podsim/v1
kind: Scenario
name: image-change-to-missing
description: >-
  app runs until stopped and exits 0 on SIGTERM; the registry answers 404 for the new image. Outside actions:
  at 5.2 s image of app patched to 127.0.0.1:5000/busybox:missing.
pods:
  - images:
      "*:missing": {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.2s
  - patch: {strategic: {spec: {containers: [{name: app, image: '127.0.0.1:5000/busybox:missing'}]}}}
  - wait: 64.8s
