apiVersion: podsim/v1
kind: Scenario
name: ephemeral-outlives-app
description: >-
  At 6 s an ephemeral container is added, which runs until stopped. app exits 0 after 14 s.
pods:
  - containers:
      app: {runs: [{after: 14s, exit: 0}]}
      debug: {onTerm: {exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: "127.0.0.1:5000/debug:1"}]}}}
  - wait: 24s
