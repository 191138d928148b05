apiVersion: podsim/v1
kind: Scenario
description: Steps that exit 0 because their pod is deleted have not succeeded.
target: taskrun
pods:
  - containers: {"step-*": {onTerm: {exit: 0}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - patch: {object: Pod, merge: {metadata: {finalizers: [example.com/hold]}}}
  - controller: {action: stop}
  - delete: {object: Pod}
  - expect: {object: Pod, phase: Succeeded}
  - controller: {action: start}
  - expect: {phase: Failed}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
