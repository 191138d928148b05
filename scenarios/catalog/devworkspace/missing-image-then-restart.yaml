apiVersion: podsim/v1
kind: Scenario
description: ImagePullBackOff fails the start, and a new start clears FailedStart.
target: devworkspace
pods:
  - match: {nth: 1}
    containers: {tools: {pull: {error: notFound}}}
steps:
  - create: {}
  - expect: {phase: Failed, match: {status: {conditions: [{type: FailedStart, reason: ImagePullBackOff}]}}}
  - do: {action: start}
  - expect:
      phases: [Starting, Failing, Failed, Starting, Running]
      cel: "!object.status.conditions.exists(c, c.type == 'FailedStart')"
