# The causes that differ most between versions of cgroups, containerd and the pod network.
apiVersion: podsim/v1
kind: Scenario
name: oom-kill-of-a-child
description: The main process outlives its child.
pods:
  - containers: {app: {runs: [{oomKill: child, exit: 0}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Succeeded, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0, reason: OOMKilled}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: unauthorized-once
description: The registry relents.
pods:
  - containers: {app: {pull: {error: unauthorized, times: 1}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  # containerd 1.6 gives the status code, and containerd 2 what it lacks.
  - expect: {cel: "object.status.containerStatuses[0].state.waiting.message.matches('401 Unauthorized|no basic auth credentials')"}
  - expect: {phase: Running, within: 2m}
---
apiVersion: podsim/v1
kind: Scenario
name: sandbox-fails-once
description: The network plugin relents.
pods:
  - sandbox: {error: no addresses left, times: 1}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {object: Event, cel: "object.reason == 'FailedCreatePodSandBox' && object.message.contains('no addresses left')"}
  - expect: {phase: Running}
