apiVersion: podsim/v1
kind: Scenario
description: A log record's error is added to its message.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {code: 1, message: '{"level":"fatal","message":"cannot start the IDE","error":"port in use"}'}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, message: "cannot start the IDE: port in use"}]}}}
