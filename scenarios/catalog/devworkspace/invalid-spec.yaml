apiVersion: podsim/v1
kind: Scenario
description: A spec that cannot make a pod fails at once.
target: devworkspace
steps:
  - create: {spec: {containers: [{name: tools}, {name: tools}]}}
  - expect: {phase: Failed, cel: "object.status.message.contains('used twice')", within: 15s}
