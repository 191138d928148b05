apiVersion: podsim/v1
kind: Scenario
description: A pod that outlasts its grace on a lost node is deleted by force, so that Stopping ends.
target: devworkspace
options: {stopSlack: 2s}
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: down}
  - do: {action: stop}
  - expect: {phase: Stopping, for: 25s}
  - expect: {phase: Stopped, cel: size(pods) == 0, within: 30s}
