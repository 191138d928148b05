apiVersion: podsim/v1
kind: Scenario
name: delete-sigterm-exit0-finalizer
description: >-
  app runs until stopped and exits 0 2 s after SIGTERM. Outside actions: at 4.6 s pod deleted with its default
  grace; at 15.0 s finalizer removed.
pods:
  - containers:
      app: {onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.6s
  - delete: {}
  - wait: 10.4s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
