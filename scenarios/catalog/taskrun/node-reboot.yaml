apiVersion: podsim/v1
kind: Scenario
description: A reboot fails the run with the step that it cut off.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: reboot, of: Pod}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.contains('code 255')", within: 2m}
