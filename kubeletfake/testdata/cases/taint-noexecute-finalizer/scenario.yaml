apiVersion: podsim/v1
kind: Scenario
name: taint-noexecute-finalizer
description: >-
  app runs until stopped and exits 0 on SIGTERM. Outside actions: at 6.0 s node tainted
  example.com/drain:NoExecute; at 12.0 s finalizer removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {object: Node/node-1, merge: {spec: {taints: [{key: example.com/drain, effect: NoExecute}]}}}
  - wait: 6s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
