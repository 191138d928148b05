apiVersion: podsim/v1
kind: Scenario
name: delete-never-exit0-finalizer
description: >-
  app would run for an hour, but exits 0 2 s after SIGTERM. Outside actions: at 4.2 s pod deleted with its
  default grace; at 14.4 s finalizer removed.
pods:
  - containers:
      app: {onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - delete: {}
  - wait: 10.2s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
