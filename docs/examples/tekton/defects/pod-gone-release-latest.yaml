apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
description: The pod is deleted while the watch is broken. With latest the controller learns of it from a new list.
steps:
  - create: {}
  - expect: {phase: Running}
  - wait: 1s
  - watch: {resource: pods, hold: true}
  - delete: {object: Pod}
  - expect: {object: Pod, absent: true}
  - watch: {resource: pods, release: latest}
