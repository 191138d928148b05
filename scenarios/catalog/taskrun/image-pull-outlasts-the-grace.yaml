apiVersion: podsim/v1
kind: Scenario
description: Pulls may fail for the grace, and no longer.
target: taskrun
pods:
  - containers: {db: {pull: {error: unauthorized}}}
steps:
  - create: {spec: {imagePullGrace: 20s}}
  - expect: {phase: Pending, for: 18s}
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: TaskRunImagePullFailed}]}}}
