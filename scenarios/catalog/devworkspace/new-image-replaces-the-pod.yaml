apiVersion: podsim/v1
kind: Scenario
description: A changed spec reaches the pod, and the troubles of the pod that it replaces are not held against it.
target: devworkspace
pods:
  - match: {nth: 1}
    containers: {tools: {runs: [{readyAfter: 1h}]}}
steps:
  - create: {}
  - expect: {object: Pod, phase: Running}
  - patch: {merge: {spec: {containers: [{name: tools, image: "podsim.test/editor:2"}]}}}
  - expect: {phases: [Starting, Running], cel: size(allPods) == 2}
