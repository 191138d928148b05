apiVersion: podsim/v1
kind: Scenario
description: The pod is not deleted until its failure is stored, since deleting it wipes out the evidence.
target: workspace
pods:
  - containers: {workspace: {pull: {error: refused, takes: 3s}}}
steps:
  - create: {}
  - expect: {phase: Creating, conditions: {ContentReady: True}}
  - api: {verb: update, resource: workspaces/status, fault: error, times: 7}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: ImagePullFailure}]}}}
