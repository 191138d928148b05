apiVersion: podsim/v1
kind: Scenario
description: >-
  An eviction after the steps have finished takes nothing from them, however late the controller looks.
target: taskrun
pods:
  - containers: {"step-*": {runs: [{waitFor: {annotation: podsim.test/ready}, after: 2s, exit: 0}]}}
steps:
  - controller: {action: stop, after: {verb: update, resource: pods}}
  - create: {}
  - expect: {object: Pod, cel: "object.status.containerStatuses.filter(c, has(c.state.terminated)).size() == 2", within: 2m}
  - wait: 2s
  - evict: {by: kubelet, container: db}
  - expect: {object: Pod, phase: Failed}
  - controller: {action: start}
  - expect: {phase: Succeeded}
