apiVersion: podsim/v1
kind: Scenario
name: poststart-fail-always
description: >-
  The postStart hook exits 1 after 1 s on every start; app exits 143 on SIGTERM.
pods:
  - containers:
      app: {postStart: {takes: 1s, exit: 1, output: "hook broke\n"}, onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 60s
