apiVersion: podsim/v1
kind: Scenario
name: delete-during-init-exit0-finalizer
description: >-
  The init container runs until stopped and exits 0 on SIGTERM; app never starts. Outside actions: at 4.1 s
  pod deleted with its default grace; at 13.1 s finalizer removed.
pods:
  - containers:
      init: {runs: [{}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.1s
  - delete: {}
  - wait: 9s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
