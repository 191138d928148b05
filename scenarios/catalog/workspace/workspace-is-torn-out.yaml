apiVersion: podsim/v1
kind: Scenario
description: A workspace that is removed past its finalizer does not leave its pod stuck on ours.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - patch: {merge: {metadata: {finalizers: null}}}
  - delete: {}
  - expect: {object: Pod/ws-a, absent: true}
