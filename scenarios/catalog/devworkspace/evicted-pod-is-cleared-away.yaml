apiVersion: podsim/v1
kind: Scenario
description: An evicted pod is replaced, and its remains go when the workspace stops.
target: devworkspace
steps:
  - create: {}
  - expect: {phase: Running}
  - evict: {by: kubelet}
  - expect: {phase: Running, cel: "size(pods) == 2 && pods.exists(p, p.status.phase == 'Running')"}
  - do: {action: stop}
  - expect: {phase: Stopped, cel: size(pods) == 0}
