apiVersion: podsim/v1
kind: Scenario
description: A Sandbox is suspended before the controller's cache has its new pod, and says that the running pod is gone.
steps:
  - watch: {resource: pods, lag: 20s}
  - create: {}
  - expect: {object: Pod, phase: Running}
  - do: suspend
