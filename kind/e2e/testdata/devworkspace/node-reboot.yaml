apiVersion: podsim/v1
kind: Scenario
description: After a reboot the container runs again in the same pod, and the workspace recovers.
target: devworkspace
steps:
  - create: {}
  - expect: {phase: Running}
  - node: {action: reboot, of: Pod}
  - expect:
      object: Pod
      cel: "object.status.containerStatuses.exists(c, [c.state, c.lastState].exists(s, has(s.terminated) && s.terminated.exitCode == 255))"
      within: 2m
  - expect:
      phase: Running
      cel: pods.exists(p, p.status.containerStatuses.exists(c, c.ready && c.restartCount > 0))
      within: 2m
