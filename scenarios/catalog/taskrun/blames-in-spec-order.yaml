apiVersion: podsim/v1
kind: Scenario
description: >-
  Statuses come sorted by name, but the blame goes to the first failed step of the spec, and never to a
  sidecar.
target: taskrun
pods:
  - containers:
      step-unpack: {runs: [{waitFor: {annotation: podsim.test/ready}, after: 3s, exit: 2}]}
      step-compile: {runs: [{waitFor: {container: step-unpack}, exit: 1}]}
      db: {runs: [{waitFor: {annotation: podsim.test/ready}, after: 1s, exit: 9}]}
steps:
  - controller: {action: stop, after: {verb: update, resource: pods}}
  - create: {spec: {steps: [{name: unpack}, {name: compile}]}}
  - expect: {object: Pod, phase: Failed, within: 2m}
  - controller: {action: start}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.endsWith('-c step-unpack')"}
