apiVersion: podsim/v1
kind: Scenario
description: The message names the step, its exit code, its image and how to get its logs.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - exit: {container: step-build, code: 3}
  - expect:
      match:
        status:
          conditions: [{type: Succeeded, status: "False", reason: Failed}]
          steps: [{name: build, terminated: {exitCode: 3}}]
      cel: >-
        ['step-build', 'code 3', 'podsim.test/build:1', 'kubectl logs', 'a-pod -c step-build']
          .all(part, object.status.conditions[0].message.contains(part))
