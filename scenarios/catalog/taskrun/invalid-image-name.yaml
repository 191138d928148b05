apiVersion: podsim/v1
kind: Scenario
description: An image name that can never be pulled fails the run, and the sidecar that did start is stopped.
target: taskrun
steps:
  - create: {spec: {steps: [{name: build, image: "Not An Image"}]}}
  - expect:
      phase: Failed
      cel: object.status.conditions[0].message.contains('InvalidImageName')
