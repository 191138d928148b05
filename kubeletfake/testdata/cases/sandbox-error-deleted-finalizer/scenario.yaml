apiVersion: podsim/v1
kind: Scenario
name: sandbox-error-deleted-finalizer
description: >-
  The network plugin always fails. At 20 s the pod is deleted.
pods:
  - sandbox: {error: no IP addresses available}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
  - delete: {}
  - wait: 10s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
