apiVersion: podsim/v1
kind: Scenario
name: delete-imagepullbackoff
description: >-
  The registry answers 404 for the tag; app never starts. Outside actions: at 13.4 s pod deleted with its
  default grace.
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - expect: {match: {status: {containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff}}}]}}}
  - wait: 1.1s
  - delete: {}
  - wait: 2.9s
