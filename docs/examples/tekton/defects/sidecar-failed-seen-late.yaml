apiVersion: podsim/v1
kind: Scenario
target: ../target.yaml
description: "The same, with the controller's pod cache held until the pod has ended."
pods: [{containers: {sidecar-db: {runs: [{after: 2s, exit: 1}]}}}]
steps:
  - create: {}
  - expect: {object: Pod, match: {metadata: {annotations: {tekton.dev/ready: READY}}}}
  - watch: {resource: pods, hold: true}
  - expect: {object: Pod, phase: Failed}
  - watch: {resource: pods, release: latest}
  - expect: {phase: Succeeded, within: 10s}
