apiVersion: podsim/v1
kind: Scenario
description: After a reboot the container runs again in the same pod, and the workspace recovers.
target: devworkspace
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: reboot, of: Pod}
  - expect:
      phase: Running
      cel: pods.exists(p, p.status.containerStatuses.exists(c, c.ready && c.lastState.terminated.exitCode == 255))
      within: 2m
