apiVersion: podsim/v1
kind: Scenario
name: node-deleted-finalizer
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 7.9 s kubelet stopped and the Node object
  deleted; at 74.9 s finalizer removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 8s
  - node: {action: delete}
  - expect: {phase: Failed, within: 2m}
  - wait: 6.1s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
