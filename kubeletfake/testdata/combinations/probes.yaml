apiVersion: podsim/v1
kind: Scenario
name: liveness-kill-with-readiness-always
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 5s}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", readinessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}, livenessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
  - wait: 15s
---
apiVersion: podsim/v1
kind: Scenario
name: liveness-kills-one-of-two-never
pods:
  - containers:
      app: {onTerm: {exit: 143}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1", livenessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
          - {name: other, image: "app:1"}
  - wait: 5s
  - probe: {container: app, liveness: false}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: liveness-kill-with-its-own-grace
pods:
  - containers:
      app: {runs: [{unhealthyAfter: 3s}, {}], onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", livenessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1, terminationGracePeriodSeconds: 4}}
  - wait: 15s
---
apiVersion: podsim/v1
kind: Scenario
name: startup-then-readiness
pods:
  - containers:
      app: {runs: [{readyAfter: 5s}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", startupProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 10}, readinessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: startup-fails-never
pods:
  - containers:
      app: {runs: [{startedAfter: 1h}], onTerm: {exit: 143}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1", startupProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 2}}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: crash-loop-with-readiness
pods:
  - containers:
      app: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", readinessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
  - wait: 25s
---
apiVersion: podsim/v1
kind: Scenario
name: crash-loop-with-startup
pods:
  - containers:
      app: {runs: [{after: 4s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", startupProbe: {exec: {command: [check]}, periodSeconds: 1, failureThreshold: 10}}
  - wait: 25s
---
apiVersion: podsim/v1
kind: Scenario
name: readiness-with-an-initial-delay
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", readinessProbe: {exec: {command: [check]}, periodSeconds: 3, failureThreshold: 1, initialDelaySeconds: 5}}
  - wait: 12s
