apiVersion: podsim/v1
kind: Target
sample:
  apiVersion: v1
  kind: Pod
  metadata: {name: p, labels: {colour: blue}}
  spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
invariants:
  - {name: never-fails, always: "phase != 'Failed'"}
---
apiVersion: podsim/v1
kind: Scenario
name: <b>broken</b>
target: broken.yaml
steps:
  - create: {}
  - expect: {phase: Running}
  - patch: {merge: {metadata: {labels: {colour: green}}}}
  - exit: {code: 3, message: "</script><img src=x>"}
