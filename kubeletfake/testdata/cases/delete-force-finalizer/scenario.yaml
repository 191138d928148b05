apiVersion: podsim/v1
kind: Scenario
name: delete-force-finalizer
description: >-
  app runs until stopped and ignores SIGTERM. Outside actions: at 4.1 s pod deleted with grace 0; at 14.3 s
  finalizer removed.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.1s
  - delete: {force: true}
  - wait: 10.2s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
