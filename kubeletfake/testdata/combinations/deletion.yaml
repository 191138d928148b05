apiVersion: podsim/v1
kind: Scenario
name: deleted-while-init-crash-loops
pods:
  - containers:
      init: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-between-a-sidecar-and-the-app
pods:
  - containers:
      sidecar: {onTerm: {after: 1s}}
      init: {runs: [{}], onTerm: {after: 4s, exit: 143}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: sidecar, image: "app:1", restartPolicy: Always}
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 5s
  - delete: {}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-with-a-missing-image-after-init
pods:
  - containers:
      app: {pull: {error: notFound}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:2"}
  - wait: 8s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-with-a-missing-init-image
pods:
  - containers:
      init: {pull: {error: notFound}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 5s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-with-a-missing-secret
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1", envFrom: [{secretRef: {name: absent}}]}
  - wait: 5s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-with-one-of-two-waiting
pods:
  - containers:
      other: {pull: {error: notFound}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "other:1"}
  - wait: 5s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-after-a-restart
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
  - wait: 8s
  - delete: {}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-with-stubborn-sidecars
pods:
  - containers:
      app: {onTerm: {ignore: true}}
      inner: {onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        terminationGracePeriodSeconds: 5
        initContainers:
          - {name: outer, image: "app:1", restartPolicy: Always}
          - {name: inner, image: "app:1", restartPolicy: Always}
        containers:
          - {name: app, image: "app:1"}
  - wait: 6s
  - delete: {}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-before-it-has-started-up
pods:
  - containers:
      app: {runs: [{startedAfter: 1h}], onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        terminationGracePeriodSeconds: 5
        containers:
          - {name: app, image: "app:1", startupProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 30}}
  - wait: 4s
  - delete: {}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: oom-while-terminating
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
  - wait: 4s
  - delete: {}
  - wait: 2s
  - oomKill: {}
  - wait: 4s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-after-a-rejection
pods:
  - reject: OutOfcpu
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p, finalizers: [example.com/hold]}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1"}
  - wait: 4s
  - delete: {}
  - wait: 4s
