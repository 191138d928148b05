apiVersion: podsim/v1
kind: Scenario
name: delete-shorten-grace
description: >-
  app runs until stopped and ignores SIGTERM. Outside actions: at 4.2 s pod deleted with grace 40; at 8.3 s
  pod deleted with grace 8.
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply: {file: pod.yaml}
  - wait: 4.2s
  - delete: {grace: 40s}
  - wait: 4.1s
  - delete: {grace: 8s}
  - wait: 38.8s
