apiVersion: podsim/v1
kind: Scenario
name: termmsg-fallback-logs-always
description: >-
  On every start app logs two JSON lines, writes no termination log and exits 1 after 2 s.
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1, logs: "{\"level\":\"info\",\"msg\":\"starting\"}\n{\"level\":\"error\",\"msg\":\"cannot reach database\"}\n"}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 40s
