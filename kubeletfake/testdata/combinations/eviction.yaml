apiVersion: podsim/v1
kind: Scenario
name: evicted-with-one-stubborn-container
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
          - {name: app, image: "app:1", resources: {limits: {ephemeral-storage: 5Mi}}}
          - {name: other, image: "app:1"}
  - wait: 4s
  - evict: {by: kubelet}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: evicted-during-init
pods:
  - containers:
      init: {runs: [{}], onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: init, image: "app:1", resources: {limits: {ephemeral-storage: 5Mi}}}
        containers:
          - {name: app, image: "app:1"}
  - wait: 4s
  - evict: {by: kubelet}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: evicted-after-a-restart-unknown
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
          - {name: app, image: "app:1", resources: {limits: {ephemeral-storage: 5Mi}}}
  - wait: 8s
  - evict: {by: kubelet, outcome: unknown}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: evicted-through-the-api-in-a-crash-loop
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
  - evict: {by: api}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: preempted-beside-a-sidecar
pods:
  - containers:
      app: {onTerm: {after: 1s, exit: 143}}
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
  - evict: {by: preemption}
  - wait: 6s
---
apiVersion: podsim/v1
kind: Scenario
name: deadline-in-a-crash-loop
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: OnFailure
        activeDeadlineSeconds: 30
        containers:
          - {name: app, image: "app:1"}
  - wait: 36s
---
apiVersion: podsim/v1
kind: Scenario
name: deadline-with-sigterm-ignored
pods:
  - containers:
      app: {onTerm: {ignore: true}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        activeDeadlineSeconds: 5
        terminationGracePeriodSeconds: 5
        containers:
          - {name: app, image: "app:1"}
  - wait: 16s
