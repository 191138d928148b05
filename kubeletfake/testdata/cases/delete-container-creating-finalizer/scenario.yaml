apiVersion: podsim/v1
kind: Scenario
name: delete-container-creating-finalizer
description: >-
  The ConfigMap of a volume does not exist; app never starts. Outside actions: at 6.0 s pod deleted with its
  default grace; at 15.5 s finalizer removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - delete: {}
  - wait: 9.5s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
