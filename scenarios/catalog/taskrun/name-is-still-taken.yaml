apiVersion: podsim/v1
kind: Scenario
description: A run waits for the pod of an earlier run of the same name to go.
target: taskrun
pods:
  - {match: {nth: 1}, containers: {db: {onTerm: {after: 4s}}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - delete: {}
  - create: {}
  - expect: {object: {kind: TaskRun, nth: 2}, phases: [Pending, Running]}
  - do: {action: cancel, object: {kind: TaskRun, nth: 2}}
