apiVersion: podsim/v1
kind: Scenario
description: Conflicts on the status and on the pod's finalizer only delay the end.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - api: {verb: update, resource: workspaces/status, fault: conflict, times: 2}
  - api: {verb: update, resource: pods, fault: conflict, times: 2}
  - do: {action: stop}
  - expect: {absent: true}
  - never: {conditions: {Failed: True}}
