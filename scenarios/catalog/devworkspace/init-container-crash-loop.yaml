apiVersion: podsim/v1
kind: Scenario
description: An init container's CrashLoopBackOff fails the start too.
target: devworkspace
pods:
  - containers: {clone: {runs: [{after: 1s, exit: 128}]}}
steps:
  - create: {spec: {initContainers: [{name: clone}]}}
  - expect: {phase: Failed, cel: "object.status.message.contains('clone is in CrashLoopBackOff')", within: 90s}
