apiVersion: podsim/v1
kind: Scenario
name: oom-pid1-never
description: >-
  On every start, after 2 s, the main process of app touches 200 MiB under a 32 MiB limit and is OOM-killed
  (cgroup v1).
pods:
  - containers:
      app: {runs: [{after: 2s, oomKill: main}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 15s
