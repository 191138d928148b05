apiVersion: podsim/v1
kind: Scenario
description: Steps that exit 0 because their sandbox died have not succeeded.
target: taskrun
pods:
  - containers: {"step-*": {onTerm: {exit: 0}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - kill: {sandbox: true, container: step-build}
  - expect: {phase: Failed}
