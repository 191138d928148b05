apiVersion: podsim/v1
kind: Scenario
description: A termination message that holds no log record is reported as it is.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {code: 2, message: "panic: nil map"}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, message: "panic: nil map"}]}}}
