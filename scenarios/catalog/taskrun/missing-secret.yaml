apiVersion: podsim/v1
kind: Scenario
description: A container whose configuration cannot be made fails the run.
target: taskrun
steps:
  - create:
      spec:
        steps:
          - name: build
            image: podsim.test/build:1
            env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: missing, key: token}}}]
  - expect: {match: {status: {conditions: [{type: Succeeded, status: "False", reason: CreateContainerConfigError}]}}}
