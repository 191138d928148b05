apiVersion: podsim/v1
kind: Scenario
description: Faults that need no script strike an image that podsim has left as it is.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        containers:
          # It keeps running, since it is never allowed to lead.
          - {name: app, image: "podsim.test/controllers:e2e", args: [--controllers=taskrun, --leader-elect]}
  - expect: {phase: Running, cel: "!has(object.spec.containers[0].command)"}
  - kill: {}
  # The kubelet may collect the dead container as it restarts, and then lastState never has the exit.
  - expect:
      cel: "object.status.containerStatuses.exists(c, [c.state, c.lastState].exists(s, has(s.terminated) && s.terminated.exitCode == 137))"
  - expect: {match: {status: {containerStatuses: [{name: app, restartCount: 1, state: {running: {}}}]}}}
  - evict: {by: api}
  - expect: {absent: true}
