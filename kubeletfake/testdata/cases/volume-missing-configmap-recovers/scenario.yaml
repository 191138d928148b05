apiVersion: podsim/v1
kind: Scenario
name: volume-missing-configmap-recovers
description: >-
  The ConfigMap of a volume does not exist at first; once started, app runs until stopped. Outside actions: at
  20.0 s ConfigMap created.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: late}}
  - wait: 16.1s
