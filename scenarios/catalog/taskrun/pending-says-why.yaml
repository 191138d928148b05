apiVersion: podsim/v1
kind: Scenario
description: A pod that is unschedulable for another reason is Pending, with the scheduler's message.
target: taskrun
steps:
  - node: {action: cordon, name: node-1}
  - create: {}
  - expect:
      cel: object.status.conditions.exists(c, c.reason == 'Pending' && c.message.contains('unschedulable'))
  - node: {action: uncordon, name: node-1}
  - expect: {phase: Running}
  - do: {action: cancel}
