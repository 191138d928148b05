apiVersion: podsim/v1
kind: Scenario
name: "it's <b>odd</b> & $HOME [x]"
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {phase: Running}
  - exit: {code: 3, message: "</script><img src=x>"}
  - expect: {phase: Succeeded, conditions: {Ready: False}}
---
apiVersion: podsim/v1
kind: Scenario
name: fine
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - oomKill:
  - expect: {phase: Failed}
