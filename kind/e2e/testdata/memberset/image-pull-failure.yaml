apiVersion: podsim/v1
kind: Scenario
description: A member whose image cannot be pulled is not ready until a pull works.
target: memberset
pods:
  - match: {nth: 1}
    containers: {server: {pull: {error: notFound, times: 1}}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: NotReady, cel: "pods[0].status.containerStatuses.exists(c, c.state.waiting.reason == 'ErrImagePull')"}
  - expect: {phase: Ready, cel: size(allPods) == 1, within: 2m}
