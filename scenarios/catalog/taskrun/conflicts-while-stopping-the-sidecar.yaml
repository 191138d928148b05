apiVersion: podsim/v1
kind: Scenario
description: Errors in stopping the sidecar are retried, and never touch the verdict.
target: taskrun
pods:
  - containers: {"step-*": {runs: [{waitFor: {annotation: podsim.test/ready}, after: 2s, exit: 0}]}}
steps:
  - api: {verb: update, resource: pods, fault: conflict, times: 3, after: {verb: update, resource: pods}}
  - create: {}
  - expect: {phase: Succeeded, within: 2m}
  - expect: {object: Pod, cel: "object.status.containerStatuses.all(c, has(c.state.terminated))"}
  - never: {phase: Failed}
