apiVersion: podsim/v1
kind: Scenario
description: A run that is cancelled from the start never gets a pod.
target: taskrun
steps:
  - create: {spec: {cancelled: true}}
  - expect: {phases: [Failed], for: 2s}
  - never: {cel: size(allPods) > 0}
