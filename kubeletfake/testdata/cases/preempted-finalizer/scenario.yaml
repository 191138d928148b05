apiVersion: podsim/v1
kind: Scenario
name: preempted-finalizer
description: >-
  app runs until stopped and exits 143 2 s after SIGTERM. Outside actions: at 5.1 s a higher-priority pod that
  needs its CPU was created; at 15.7 s finalizer removed.
pods:
  - containers:
      app: {onTerm: {after: 2s, exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 5.1s
  - evict: {by: preemption}
  - wait: 10.6s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2.1s
