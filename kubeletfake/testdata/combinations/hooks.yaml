apiVersion: podsim/v1
kind: Scenario
name: poststart-fails-in-one-of-two-never
pods:
  - containers:
      app: {postStart: {takes: 1s, exit: 1}, onTerm: {exit: 143}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1", lifecycle: {postStart: {exec: {command: [hook]}}}}
          - {name: other, image: "app:1"}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: exit-during-poststart-always
pods:
  - containers:
      app: {postStart: {takes: 5s}, runs: [{after: 2s, exit: 1}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", lifecycle: {postStart: {exec: {command: [hook]}}}}
  - wait: 15s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-during-poststart
pods:
  - containers:
      app: {postStart: {takes: 8s}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", lifecycle: {postStart: {exec: {command: [hook]}}}}
  - wait: 3s
  - delete: {}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: prestop-fails
pods:
  - containers:
      app: {preStop: {takes: 2s, exit: 1}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", lifecycle: {preStop: {exec: {command: [hook]}}}}
  - wait: 4s
  - delete: {}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: exit-during-a-prestop-sleep
pods:
  - containers:
      app: {runs: [{after: 6s, exit: 3}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", lifecycle: {preStop: {sleep: {seconds: 8}}}}
  - wait: 4s
  - delete: {}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: prestop-before-a-liveness-kill
pods:
  - containers:
      app: {preStop: {takes: 4s}, runs: [{unhealthyAfter: 3s}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", livenessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}, lifecycle: {preStop: {exec: {command: [hook]}}}}
  - wait: 15s
