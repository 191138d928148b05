apiVersion: podsim/v1
kind: Scenario
description: A pod whose server has ended, but which lingers, is deleted again with a grace of 10 s at most.
target: memberset
pods:
  - match: {nth: 1}
    containers: {exporter: {onTerm: {ignore: true}}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, sidecars: [{name: exporter}]}]}}
  - expect: {phase: Ready}
  - exit: {code: 1, container: server}
  - expect: {object: Pod, match: {metadata: {deletionGracePeriodSeconds: 30}}}
  - expect: {object: Pod, cel: "object.metadata.deletionGracePeriodSeconds in [1, 10]", within: 15s}
  - expect: {phase: Ready, cel: size(allPods) == 2}
