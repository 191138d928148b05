apiVersion: podsim/v1
kind: Scenario
name: outlives-its-pods-exit-variant
description: "Removing a pod that has ended, as a cluster may, changes nothing."
seed: 1
checks: [outlives-its-pods]
expectFailure: outlives-its-pods
steps:
  - create: {spec: {podTemplate: {spec: {restartPolicy: Never}}}}
  - exit: {code: 0}
