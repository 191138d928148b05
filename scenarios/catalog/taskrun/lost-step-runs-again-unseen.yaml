apiVersion: podsim/v1
kind: Scenario
description: >-
  The kubelet starts a lost container again, even under Never. A controller that sees only the
  clean second run must not take it for success. Found by exploration.
target: taskrun
steps:
  - create: {}
  - expect: {object: Pod, match: {metadata: {annotations: {podsim.test/ready: 'true'}}}}
  - controller: {action: stop}
  - loseContainer: {container: step-build}
  - expect: {object: Pod, match: {status: {containerStatuses: [{name: step-test, state: {terminated: {exitCode: 0}}}]}}}
  - controller: {action: start}
  - expect: {phase: Failed, match: {status: {steps: [{name: build, terminated: {reason: ContainerStatusUnknown}}]}}}
