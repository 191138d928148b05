apiVersion: podsim/v1
kind: Scenario
name: delete-crashloop
description: >-
  app exits 1 after 2 s on every start. Outside actions: at 38.0 s pod deleted with its default grace.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply: {file: pod.yaml}
  - expect: {match: {status: {containerStatuses: [{name: app, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}}}
  - wait: 1.1s
  - delete: {}
  - wait: 2.8s
