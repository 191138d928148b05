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
  - expect: {match: {status: {containerStatuses: [{name: app, state: {running: {}}, lastState: {terminated: {exitCode: 137}}}]}}}
  - evict: {by: api}
  - expect: {absent: true}
