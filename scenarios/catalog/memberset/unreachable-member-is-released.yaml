apiVersion: podsim/v1
kind: Scenario
description: The finalizer of a server that runs on but cannot be reached is released after a while.
target: memberset
options: {unreachableTimeout: 4s, interval: 2s}
pods:
  - match: {nth: 1}
    containers: {server: {onTerm: {ignore: true}}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true}]}}
  - expect: {phase: Ready}
  - delete: {object: Pod, grace: 20s}
  - do: {action: database, view: unreachable}
  - expect: {object: Pod, phase: Running, cel: "!has(object.metadata.finalizers)", within: 12s}
  - do: {action: database, view: normal}
  - expect: {phase: Ready, cel: size(allPods) == 2}
