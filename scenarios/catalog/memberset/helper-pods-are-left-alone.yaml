apiVersion: podsim/v1
kind: Scenario
description: A pod of no member is ignored. Once it is deleted it loses our finalizer, and only ours.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: helper, labels: {podsim.test/memberset: a}, finalizers: [podsim.test/member, example.com/keep]}
      spec: {containers: [{name: server, image: "podsim.test/database:1"}]}
  - expect: {phase: Ready, cel: size(object.status.members) == 1}
  - expect: {object: Pod/helper, phase: Running, cel: size(object.metadata.labels) == 1, for: 2s}
  - delete: {object: Pod/helper}
  - expect: {object: Pod/helper, cel: "object.metadata.finalizers == ['example.com/keep']"}
  - patch: {object: Pod/helper, merge: {metadata: {finalizers: null}}}
