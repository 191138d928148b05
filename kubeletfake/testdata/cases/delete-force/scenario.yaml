apiVersion: podsim/v1
kind: Scenario
name: delete-force
description: >-
  app runs until stopped and ignores SIGTERM. Outside actions: at 4.5 s pod deleted with grace 0.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.5s
  - delete: {force: true}
  - wait: 2.1s
