apiVersion: podsim/v1
kind: Scenario
description: >-
  A lost node's pods get DisruptionTarget even if they have long been terminating. That does not turn
  the exit that a stop brought about into a crash. Found by exploration.
target: workspace
options: {backup: hang}
steps:
  - never: {conditions: {Failed: True}, cel: "object.status.conditions.exists(c, c.reason == 'ContainerCompleted')"}
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {object: Pod, phase: Succeeded}
  - wait: 5s
  - node: {action: down}
  - expect: {object: Pod, conditions: {DisruptionTarget: True}, within: 7m}
  - expect: {phase: Stopping, for: 1m}
