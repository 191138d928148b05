apiVersion: podsim/v1
kind: Scenario
description: The steps run in order, the run succeeds, and the sidecar is stopped.
target: taskrun
steps:
  - create: {}
  - expect:
      phase: Running
      match: {status: {podName: a-pod, steps: [{name: build, terminated: {exitCode: 0}}]}}
      cel: has(object.status.steps[1].running)
  - expect:
      phases: [Pending, Running, Succeeded]
      match: {status: {conditions: [{type: Succeeded, status: "True", reason: Succeeded}]}}
      cel: has(object.status.startTime) && has(object.status.completionTime)
  - expect: {object: Pod, cel: "object.status.containerStatuses.all(c, has(c.state.terminated))"}
