apiVersion: podsim/v1
kind: Scenario
name: oom-child-keeps-running
description: >-
  After 2 s a child of app is OOM-killed (32 MiB limit, cgroup v1); the main process keeps running.
pods:
  - containers:
      app: {runs: [{after: 2s, oomKill: child}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
