apiVersion: podsim/v1
kind: Scenario
name: eviction-api
description: >-
  app runs until stopped and exits 0 2 s after SIGTERM. Outside actions: at 4.0 s evicted through the Eviction
  API.
pods:
  - containers:
      app: {onTerm: {after: 2s}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4s
  - evict: {by: api}
  - wait: 5.1s
