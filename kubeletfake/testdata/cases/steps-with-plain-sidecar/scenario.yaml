apiVersion: podsim/v1
kind: Scenario
name: steps-with-plain-sidecar
description: >-
  All four containers start together; step-1, step-2 and step-3 each wait for the previous one, work 4 s and
  exit 0; sidecar keeps running.
pods:
  - containers:
      step-1: {runs: [{after: 4s, exit: 0}]}
      step-2: {runs: [{after: 4s, exit: 0, waitFor: {container: step-1}}]}
      step-3: {runs: [{after: 4s, exit: 0, waitFor: {container: step-2}}]}
steps:
  - apply: {file: pod.yaml}
  - wait: 30s
