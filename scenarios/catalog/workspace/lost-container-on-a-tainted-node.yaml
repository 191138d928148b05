apiVersion: podsim/v1
kind: Scenario
description: A container that is lost on a node with a taint fails the workspace.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - patch: {object: Node/node-1, merge: {spec: {taints: [{key: disk-trouble, effect: PreferNoSchedule}]}}}
  - loseContainer: {}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: ContainerStatusUnknown}]}}}
  - patch: {object: Node/node-1, merge: {spec: {taints: null}}}
