apiVersion: podsim/v1
kind: Scenario
description: A start during Stopping clears the conditions and begins afresh.
target: devworkspace
pods:
  - match: {nth: 1}
    containers: {tools: {onTerm: {after: 5s}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {object: Pod, cel: has(object.metadata.deletionTimestamp)}
  - do: {action: start}
  - expect: {phase: Starting, cel: size(object.status.conditions) == 1}
  - expect: {phases: [Starting, Running, Stopping, Starting, Running]}
