apiVersion: podsim/v1
kind: Scenario
description: A pod that the API server finds invalid fails the run, instead of being tried until the time-out.
target: taskrun
steps:
  - create: {spec: {steps: [{name: build}, {name: build}]}}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: PodCreationFailed}]}}}
