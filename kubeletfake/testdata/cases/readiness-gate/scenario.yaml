apiVersion: podsim/v1
kind: Scenario
name: readiness-gate
description: >-
  app runs until stopped. Outside actions: at 10.0 s condition example.com/gate set to True; at 25.0 s
  condition example.com/gate set to False.
steps:
  - apply: {file: pod.yaml}
  - wait: 10s
  - patch: {subresource: status, strategic: {status: {conditions: [{type: example.com/gate, status: 'True'}]}}}
  - wait: 15s
  - patch: {subresource: status, strategic: {status: {conditions: [{type: example.com/gate, status: 'False'}]}}}
  - wait: 15s
