apiVersion: podsim/v1
kind: Scenario
description: A pod that the cache has not heard of has not vanished, and needs no second one.
target: workspace
steps:
  - watch: {resource: pods, hold: true}
  - create: {}
  - expect: {object: Pod, conditions: {Ready: True}}
  - watch: {resource: pods, release: latest}
  - expect: {phase: Running, cel: size(allPods) == 1}
  - never: {conditions: {Failed: True}}
