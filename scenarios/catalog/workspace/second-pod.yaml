apiVersion: podsim/v1
kind: Scenario
description: A second pod that claims the workspace fails it, and both are cleaned up.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: intruder, labels: {podsim.test/workspace: a}}
      spec: {containers: [{name: workspace, image: "podsim.test/workspace:1"}]}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: MultiplePods}]}}}
  - expect: {absent: true}
  - expect: {object: Pod/intruder, absent: true}
  - expect: {object: Pod/ws-a, absent: true}
