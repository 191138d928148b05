apiVersion: podsim/v1
kind: Scenario
name: sidecar-crashes-always
pods:
  - containers:
      sidecar: {runs: [{after: 3s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 30s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-and-app-crash-always
pods:
  - containers:
      sidecar: {runs: [{after: 3s, exit: 1}, {after: 3s, exit: 1}, {}]}
      app: {runs: [{after: 9s, exit: 1}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 40s
---
apiVersion: podsim/v1
kind: Scenario
name: app-fails-beside-a-sidecar-never
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: init-fails-after-a-sidecar-never
pods:
  - containers:
      init: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-image-missing
pods:
  - containers:
      sidecar: {pull: {error: notFound}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 20s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-turns-unready
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always, readinessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
        containers:
          - {name: app, image: "app:1"}
  - wait: 6s
  - probe: {container: sidecar, readiness: false}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-fails-liveness-never
pods:
  - containers:
      sidecar: {runs: [{unhealthyAfter: 5s}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always, livenessProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 1}}
        containers:
          - {name: app, image: "app:1"}
  - wait: 15s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-never-starts-up
pods:
  - containers:
      sidecar: {runs: [{startedAfter: 1h}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always, startupProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 2}}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: sidecar-image-swapped
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 5s
  - patch: {strategic: {spec: {initContainers: [{name: sidecar, image: "app:2"}]}}}
  - wait: 6s
---
apiVersion: podsim/v1
kind: Scenario
name: sandbox-killed-beside-a-sidecar-always
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 5s
  - kill: {sandbox: true}
  - wait: 10s
