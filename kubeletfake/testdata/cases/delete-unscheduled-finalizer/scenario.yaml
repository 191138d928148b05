apiVersion: podsim/v1
kind: Scenario
name: delete-unscheduled-finalizer
description: >-
  No node matches the node selector; app never starts. Outside actions: at 5.0 s pod deleted with its default
  grace; at 18.8 s finalizer removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 5s
  - delete: {}
  - expect: {phase: Failed}
  - wait: 8.1s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
