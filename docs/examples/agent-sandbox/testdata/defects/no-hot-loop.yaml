apiVersion: podsim/v1
kind: Scenario
description: A Sandbox expires while the controller's cache of Sandboxes is behind, and it retries a write every millisecond.
steps:
  - create: {}
  - expect: {conditions: {Ready: True}, for: 1s}
  - watch: {resource: sandboxes, lag: 5s}
  - do: expire
  - wait: 20s
