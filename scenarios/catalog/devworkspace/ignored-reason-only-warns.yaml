apiVersion: podsim/v1
kind: Scenario
description: An exempted reason puts a marker before the message, and the workspace starts once it can.
target: devworkspace
options: {ignoredReasons: FailedScheduling}
steps:
  - node: {action: cordon}
  - create: {}
  - expect: {phase: Starting, conditions: {Warning: True}, cel: "object.status.message.startsWith('[warning] ')", for: 3s}
  - node: {action: uncordon}
  - expect: {phase: Running, conditions: {Warning: Unknown}, cel: object.status.message == object.status.mainUrl}
