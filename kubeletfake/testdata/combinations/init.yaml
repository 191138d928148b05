apiVersion: podsim/v1
kind: Scenario
name: init-fails-once-onfailure
pods:
  - containers:
      init: {runs: [{after: 2s, exit: 1}, {after: 2s, exit: 0}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: OnFailure
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 15s
---
apiVersion: podsim/v1
kind: Scenario
name: second-init-oom-never
pods:
  - containers:
      second: {runs: [{after: 2s, oomKill: main}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: first, image: "app:1"}
          - {name: second, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: init-start-error-never
pods:
  - containers:
      init: {runs: [{startError: no such file}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: init-lost-always
pods:
  - containers:
      init: {runs: [{}, {after: 2s, exit: 0}]}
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
  - wait: 4s
  - loseContainer: {container: init}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: app-crashes-after-init-always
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
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 25s
---
apiVersion: podsim/v1
kind: Scenario
name: init-past-the-deadline
pods:
  - containers:
      init: {runs: [{}], onTerm: {exit: 143}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        activeDeadlineSeconds: 5
        initContainers:
          - {name: init, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 12s
