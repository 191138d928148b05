apiVersion: podsim/v1
kind: Scenario
description: A cancelled run fails, and its pod is deleted.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: cancel}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: TaskRunCancelled}]}}}
  - expect: {object: Pod, absent: true}
