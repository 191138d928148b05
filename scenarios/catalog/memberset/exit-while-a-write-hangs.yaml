apiVersion: podsim/v1
kind: Scenario
description: The write that reports an exit hangs and times out. The next one reports it.
target: memberset
seed: 62
steps:
  - create: {}
  - probe: {pod: {kind: Pod, nth: 1}, container: server, liveness: false}
  - api: {verb: write, fault: timeout}
  - wait: 5s
  - expect: {phase: Ready, cel: size(allPods) == 4}
