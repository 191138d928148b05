apiVersion: podsim/v1
kind: Scenario
description: A pull that works before the grace is over does not fail the run.
target: taskrun
pods:
  - containers: {step-build: {pull: {error: refused, times: 2}}}
steps:
  - create: {spec: {imagePullGrace: 2m}}
  - expect: {phase: Pending, cel: "object.status.conditions[0].message.contains('ImagePullBackOff')"}
  - expect: {phase: Running}
  - do: {action: cancel}
