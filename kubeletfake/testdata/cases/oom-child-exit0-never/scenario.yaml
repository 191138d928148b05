apiVersion: podsim/v1
kind: Scenario
name: oom-child-exit0-never
description: >-
  On every start, after 2 s, a child of app is OOM-killed (32 MiB limit, cgroup v1); the main process lives on
  and exits 0 5 s later.
pods:
  - containers:
      app: {runs: [{after: 7s, oomKill: child, exit: 0}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
