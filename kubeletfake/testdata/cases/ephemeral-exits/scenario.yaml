apiVersion: podsim/v1
kind: Scenario
name: ephemeral-exits
description: >-
  At 6 s an ephemeral container is added, which exits 3 after 5 s.
pods:
  - containers:
      debug: {runs: [{after: 5s, exit: 3}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: "127.0.0.1:5000/debug:1"}]}}}
  - wait: 30s
