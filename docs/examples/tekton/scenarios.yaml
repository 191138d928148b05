apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: sidecar-failed-seen-early
description: "A sidecar exits 1, and the steps pass. The verdict is Succeeded."
pods: [{containers: {sidecar-db: {runs: [{after: 2s, exit: 1}]}}}]
steps:
  - create: {}
  - expect: {phase: Succeeded, within: 25s}
