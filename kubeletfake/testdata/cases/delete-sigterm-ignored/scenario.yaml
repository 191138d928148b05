apiVersion: podsim/v1
kind: Scenario
name: delete-sigterm-ignored
description: >-
  app runs until stopped and ignores SIGTERM. Outside actions: at 4.5 s pod deleted with grace 5.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.5s
  - delete: {grace: 5s}
  - wait: 7.6s
