apiVersion: podsim/v1
kind: Scenario
description: A pod that stays unscheduled is reported by a timer, and the condition goes once it is scheduled.
target: memberset
options: {schedulingTimeout: 6s, interval: 1m}
steps:
  - node: {action: cordon}
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Scheduled, status: "False"}]}]}}, cel: size(object.status.conditions) == 1, for: 3s}
  - expect: {conditions: {PodSchedulingFailure: True}, within: 8s}
  # Events are sent side by side, so only one that is stored before the next is recorded is sure to be first.
  - expect: {object: {kind: Event, name: "a.*", nth: 1}, match: {reason: PodSchedulingFailure}}
  - node: {action: uncordon}
  - expect: {phase: Ready, cel: size(object.status.conditions) == 1}
  - expect: {object: {kind: Event, name: "a.*", nth: 2}, match: {reason: PodsScheduled}}
