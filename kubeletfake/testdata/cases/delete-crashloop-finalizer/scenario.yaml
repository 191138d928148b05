apiVersion: podsim/v1
kind: Scenario
name: delete-crashloop-finalizer
description: >-
  app exits 1 after 2 s on every start. Outside actions: at 36.5 s pod deleted with its default grace; at 44.7
  s finalizer removed.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - expect: {match: {status: {containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}}}
  - wait: 1.1s
  - delete: {}
  - wait: 8.1s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
