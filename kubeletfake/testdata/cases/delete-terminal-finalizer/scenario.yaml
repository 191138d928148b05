apiVersion: podsim/v1
kind: Scenario
name: delete-terminal-finalizer
description: >-
  app exits 0 after 2 s. Outside actions: at 12.1 s pod deleted with its default grace; at 20.2 s finalizer
  removed.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 12.1s
  - delete: {}
  - wait: 8.1s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
