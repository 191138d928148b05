apiVersion: podsim/v1
kind: Scenario
description: Stopping a workspace that is kept for debugging lets it go at once.
target: devworkspace
steps:
  - create:
      metadata: {annotations: {podsim.test/debug: "true"}}
      spec: {configMaps: [missing]}
  - expect: {phase: Failing, for: 3s}
  - do: {action: stop}
  - expect: {phase: Failed}
