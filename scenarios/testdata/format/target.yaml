apiVersion: podsim/v1
kind: Target
name: box
crds: [crd.yaml]
processes:
  - {name: manager, exec: [./manager, "--health=:${port.health}"], env: {HOOKS: "${port.hooks}", DEBUG: true}, ready: {tcp: health}}
webhooks: {webhook-service: hooks}
serviceAccount: system/manager
nodes: 2
options:
  - {name: retries, type: integer, default: 3}
  - {name: mode, values: [fast, safe], default: safe}
pods: [{containers: {app: {onTerm: {after: 1s}}}}]
actions:
  suspend: [{patch: {merge: {spec: {replicas: 0}}}}]
sample: {apiVersion: example.com/v1, kind: Box, metadata: {name: a}, spec: {}}
phase: object.status.phase
transitions: {Pending: [Running, Failed], Running: [Failed, Succeeded]}
terminal: [Failed, Succeeded]
settled: [Running, Failed, Succeeded]
settle: 5m
sticky: [{field: status.url}]
invariants:
  - {name: one-pod, always: "size(pods) <= 1"}
  - {name: running-has-a-pod, eventually: "phase != 'Running' || size(pods) == 1"}
waive: [goes-quiet]
exploration: {exitCodes: [42], avoid: [node/delete], variants: [{spec: {replicas: 2}}]}
