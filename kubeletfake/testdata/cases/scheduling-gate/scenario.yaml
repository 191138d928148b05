apiVersion: podsim/v1
kind: Scenario
name: scheduling-gate
description: >-
  Once started, app runs until stopped. Outside actions: at 5.0 s scheduling gate removed.
steps:
  - apply: {file: pod.yaml}
  - wait: 5s
  - patch: {merge: {spec: {schedulingGates: null}}}
  - wait: 4.3s
