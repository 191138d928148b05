apiVersion: podsim/v1
kind: Scenario
name: a-refused-deletion-is-retried
steps:
  - create: {}
  - api: {verb: delete, resource: pods, times: 3}
  - oomKill: {}
  - expect: {absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: a-restart-catches-up
steps:
  - create: {}
  - expect: {phase: Running}
  - watch: {resource: pods, hold: true}
  - exit: {code: 1}
  - expect: {phase: Failed, for: 1m}
  - controller: crash
  - clear: {}
  - expect: {absent: true}
