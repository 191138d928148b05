apiVersion: podsim/v1
kind: Scenario
description: A pod that was created but not recorded stays behind its gate, so losing it costs nothing.
target: workspace
steps:
  - controller: {action: stop, after: {verb: create, resource: pods}}
  - create: {}
  - expect: {object: Pod, cel: "!has(object.spec.nodeName)", for: 3s}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - delete: {object: Pod, force: true}
  - controller: {action: start}
  - expect: {phase: Running, match: {status: {podStarts: 1}}}
