apiVersion: podsim/v1
kind: Scenario
description: A pod whose creation the controller never heard back from is adopted, not doubled.
target: memberset
steps:
  - controller: {action: crash, after: {verb: create, resource: pods}}
  - create: {}
  - expect: {phase: Ready, cel: size(allPods) == 3}
