apiVersion: podsim/v1
kind: Scenario
name: image-not-found-then-patched
description: >-
  The registry answers 404 for the first image; with the second, app runs until stopped. Outside actions: at
  13.7 s image of app patched to 127.0.0.1:5000/busybox:1.
pods:
  - images:
      "*:missing": {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - expect: {match: {status: {containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]}}}
  - wait: 1s
  - patch: {strategic: {spec: {containers: [{name: app, image: '127.0.0.1:5000/busybox:1'}]}}}
  - wait: 6.3s
