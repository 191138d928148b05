apiVersion: podsim/v1
kind: Scenario
name: delete-two-containers-finalizer
description: >-
  app exits 0 on SIGTERM at once; the other container ignores SIGTERM. Outside actions: at 4.6 s pod deleted
  with grace 10; at 23.3 s finalizer removed.
pods:
  - containers:
      other: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.6s
  - delete: {grace: 10s}
  - wait: 18.7s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
