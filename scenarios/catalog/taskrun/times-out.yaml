apiVersion: podsim/v1
kind: Scenario
description: A run that outlasts its time-out fails, and its pod is deleted.
target: taskrun
steps:
  - create: {spec: {timeout: 8s}}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: TaskRunTimeout}]}}, within: 12s}
  - expect: {object: Pod, absent: true}
  - expect: {cel: "object.status.steps.all(s, !has(s.running))"}
