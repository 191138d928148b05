apiVersion: podsim/v1
kind: Scenario
description: A grace period that does not parse leaves the pod its own.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop, grace: soon}
  - expect: {object: Pod, match: {metadata: {deletionGracePeriodSeconds: 30}}}
