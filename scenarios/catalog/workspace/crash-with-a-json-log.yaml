apiVersion: podsim/v1
kind: Scenario
description: >-
  The failure is the last log record with a message. It needs no final newline, and borrows no error from
  another.
target: workspace
pods:
  - containers:
      workspace:
        runs:
          - after: 4s
            exit: 1
            logs: |-
              starting
              {"message":"retrying","error":"timeout"}
              {"message":"giving up"}
steps:
  - create: {}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, message: giving up}]}}}
