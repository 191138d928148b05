apiVersion: podsim/v1
kind: Scenario
name: controller
target: task
steps:
  - api: {verb: create, resource: pods, fault: error, times: 2}
  - controller: {action: crash, after: {verb: create, resource: pods, nth: 1}}
  - watch: {resource: pods, hold: true}
  - create: {}
  - wait: 5s
  - watch: {resource: pods, release: latest}
  - expect: {phase: Running}
  - watch: {resource: pods, lag: 20s}
  - exit: {code: 0}
  - wait: 5s
  - clear: {}
  - expect: {phases: [Pending, Running, Done]}
