apiVersion: podsim/v1
kind: Scenario
name: delete-during-slow-pull-finalizer
description: >-
  The pull takes 20 s; if started, app runs until stopped and exits 0 on SIGTERM. Outside actions: at 6.0 s
  pod deleted with its default grace; at 29.1 s finalizer removed.
pods:
  - containers:
      app: {pull: {takes: 20s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - delete: {}
  - wait: 23.1s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
