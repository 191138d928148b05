apiVersion: podsim/v1
kind: Scenario
description: A controller that crashes after turning started off still ends in Failed, not Stopped.
target: devworkspace
steps:
  - create: {spec: {configMaps: [missing]}}
  - expect: {phase: Starting}
  - controller: {action: crash, after: {verb: patch, resource: devworkspaces}}
  - expect: {phases: [Starting, Failing, Failed]}
