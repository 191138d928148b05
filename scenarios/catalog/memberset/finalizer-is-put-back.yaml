apiVersion: podsim/v1
kind: Scenario
description: A live pod gets the finalizer back.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - expect: {object: Pod, match: {metadata: {finalizers: [podsim.test/member]}}}
