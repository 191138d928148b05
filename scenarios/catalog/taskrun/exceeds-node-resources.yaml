apiVersion: podsim/v1
kind: Scenario
description: A pod that fits no node says so, and goes on waiting.
target: taskrun
steps:
  - create: {spec: {steps: [{name: build, image: "podsim.test/build:1", resources: {requests: {cpu: "640"}}}]}}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: Unknown, reason: ExceededNodeResources}]}}, for: 2s}
  - do: {action: cancel}
