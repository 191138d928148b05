apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: sidecar-failed-seen-early
description: "A sidecar exits 1, and the steps pass. The verdict is Succeeded."
pods: [{containers: {sidecar-db: {runs: [{after: 2s, exit: 1}]}}}]
steps:
  - create: {}
  - expect: {phase: Succeeded, within: 25s}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: failed-step-skips-the-next
description: "The first step fails, so the second is skipped. The verdict blames the first."
pods: [{containers: {step-build: {runs: [{waitFor: {annotation: tekton.dev/ready}, after: 3s, exit: 7}]}}}]
steps:
  - create: {}
  - expect:
      phase: Failed
      match:
        status:
          conditions: [{type: Succeeded, reason: StepFailed}]
          steps:
            - {name: build, terminated: {exitCode: 7}}
            - {name: test, terminated: {exitCode: 1}, terminationReason: Skipped}
      cel: object.status.conditions[0].message.contains('"step-build" exited with code 7')
      within: 25s
