apiVersion: podsim/v1
kind: Scenario
description: The write of Stopped is tried again, though no further event comes.
target: devworkspace
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {phase: Stopping}
  - api: {verb: update, resource: devworkspaces/status, fault: error, times: 4}
  - expect: {phase: Stopped, within: 20s}
