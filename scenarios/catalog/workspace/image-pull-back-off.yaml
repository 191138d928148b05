apiVersion: podsim/v1
kind: Scenario
description: A controller that comes back only in time for ImagePullBackOff draws the same conclusion.
target: workspace
pods:
  - containers: {workspace: {pull: {error: unauthorized, takes: 2s}}}
steps:
  - create: {}
  - expect: {phase: Creating}
  - controller: {action: stop}
  - expect:
      object: Pod
      match: {status: {containerStatuses: [{name: workspace, state: {waiting: {reason: ImagePullBackOff}}}]}}
  - controller: {action: start}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: ImagePullFailure}]}}}
