apiVersion: podsim/v1
kind: Scenario
name: volume-error-deleted-finalizer
description: >-
  The volume's driver always fails. At 10 s the pod is deleted.
pods:
  - volumes:
      data: {error: the server is away}
steps:
  - apply: {file: pod.yaml}
  - wait: 10s
  - delete: {}
  - wait: 10s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
