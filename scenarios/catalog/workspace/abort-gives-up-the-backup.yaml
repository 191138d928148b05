apiVersion: podsim/v1
kind: Scenario
description: The pod is held for as long as its backup is owed. An abort lets it go.
target: workspace
options: {backup: hang}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {phase: Stopping, cel: "size(pods[0].metadata.finalizers) == 1", for: 4s}
  - do: {action: abort}
  - expect: {phase: Stopped}
  - expect: {absent: true}
  - never: {conditions: {Failed: True}}
