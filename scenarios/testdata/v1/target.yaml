apiVersion: podsim/v1
kind: Target
name: pod
description: Every field that needs no process.
crds: [crd.yaml]
setup: [settings.yaml]
nodes: 2
without: [job]
options:
  - {name: retries, type: integer, default: 3, examples: [0, 10]}
  - {name: mode, values: [fast, safe], default: safe}
pods: [{containers: {app: {onTerm: {after: 1s, exit: 143}}}}]
actions:
  label: [{patch: {merge: {metadata: {labels: {marked: "yes"}}}}}]
sample:
  apiVersion: v1
  kind: Pod
  metadata: {name: p}
  spec:
    restartPolicy: Never
    containers: [{name: app, image: app, readinessProbe: {tcpSocket: {port: 80}}}]
phase: object.status.phase
transitions: {"": [Pending], Pending: [Running, Failed], Running: [Failed, Succeeded]}
terminal: [Failed, Succeeded]
settled: [Running, Failed, Succeeded]
settle: 5m
sticky: [{field: spec.nodeName}, {name: stays-scheduled, condition: PodScheduled}]
invariants:
  - {name: owns-nothing, guarantee: A pod owns no pod., always: "size(pods) + size(allPods) == 0"}
  - {name: is-placed, eventually: "has(object.spec.nodeName)"}
waive: [goes-quiet]
exploration:
  variants: [{spec: {restartPolicy: OnFailure}}]
  messages: [out of disk]
  exitCodes: [42]
  steps: [{do: label}]
  nodesStayDown: true
  faultsPersist: true
  avoid: [api, node/delete, pods/pull, do/label, steps]
