apiVersion: podsim/v1
kind: Scenario
name: delete-with-sidecar-finalizer
description: >-
  app and the native sidecar each exit 0 2 s after their SIGTERM. Outside actions: at 5.2 s pod deleted with
  its default grace; at 17.7 s finalizer removed.
pods:
  - containers:
      sidecar: {onTerm: {after: 2s}}
      app: {onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.2s
  - delete: {}
  - wait: 12.5s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
