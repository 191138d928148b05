apiVersion: podsim/v1
kind: Scenario
description: The runtime's message about a missing executable is not the task's, so the workspace has failed.
target: workspace
pods:
  - containers: {workspace: {runs: [{startError: no such file or directory}]}}
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Stopped, conditions: {Failed: True}}
  - never: {conditions: {HeadlessTaskFailed: True}}
