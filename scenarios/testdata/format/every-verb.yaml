apiVersion: podsim/v1
kind: Scenario
description: "Every verb: and every spelling."
target: target.yaml
seed: 7
options: {retries: 5}
settle: 90s
without: [job]
pods:
  - match: {name: "ws-*", labels: {app: 1}, nth: 1}
    containers:
      app:
        pull: {error: notFound, times: 2, takes: 5s}
        runs:
          - {after: 2s, exit: 0, message: "it said \"no\"", logs: "one\ntwo"}
          - {after: 2s, oomKill: main}
          - {readyAfter: 5s, waitFor: {annotation: example.com/go}}
        onTerm: {ignore: true}
    images: {"*nop*": {runs: [{exit: 0}]}}
  - reject: OutOfcpu
steps:
  - create:
  - create: {metadata: {name: b, labels: {version: 1.10}}, spec: {size: 2, ratio: 0.5, mode: 0644, since: 2024-01-02, paused: no}}
  - apply: {file: pod.yaml}
  - expect: {object: Pod, phase: Running, as: first, within: 0s, for: 1h}
  - patch: {object: first, merge: {metadata: {finalizers: null}}, subresource: status}
  - delete: {object: {kind: Pod, labels: {app: x}, nth: 2}, grace: 5s}
  - do: suspend
  - wait: 30s
  - exit: {code: 3, pod: p, container: app}
  - kill: {sandbox: "True"}
  - oomKill
  - loseContainer: {pod: first}
  - probe: {readiness: false, pod: Pod/a}
  - evict: {by: kubelet, outcome: unknown}
  - node: {action: down, of: Pod}
  - node: {action: up, name: node-2}
  - api: {verb: update, resource: boxes/status, fault: error, times: 2}
  - watch: {resource: pods, lag: 20s}
  - controller: {action: crash, after: {verb: create, resource: pods}}
  - clear: {}
  - expect: {conditions: {A: True, B: true, C: "True", D: false}, match: {status: {conditions: [{type: A, status: True}]}}}
  - never: {phases: [Pending, Failed], cel: 'phase == "Failed"'}
