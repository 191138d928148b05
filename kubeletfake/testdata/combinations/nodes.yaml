apiVersion: podsim/v1
kind: Scenario
name: reboot-with-two-inits-always
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        initContainers:
          - {name: first, image: "app:1"}
          - {name: second, image: "app:1"}
        containers:
          - {name: app, image: "app:1"}
  - wait: 8s
  - node: {action: reboot}
  - wait: 12s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-with-init-onfailure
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
  - wait: 6s
  - node: {action: reboot}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-with-a-sidecar-always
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
  - wait: 6s
  - node: {action: reboot}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-with-a-sidecar-never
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
  - wait: 6s
  - node: {action: reboot}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-during-init-never
pods:
  - containers:
      init: {runs: [{}]}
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
  - wait: 4s
  - node: {action: reboot}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-with-one-done-onfailure
pods:
  - containers:
      other: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: OnFailure
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "app:1"}
  - wait: 6s
  - node: {action: reboot}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-while-terminating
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
  - node: {action: reboot}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: sandbox-killed-with-init-onfailure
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
  - wait: 6s
  - kill: {sandbox: true}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-with-a-startup-probe
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1", startupProbe: {exec: {command: [check]}, periodSeconds: 2, failureThreshold: 10}}
  - wait: 8s
  - node: {action: down}
  - wait: 5s
  - node: {action: up}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-in-a-pull-back-off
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
        containers:
          - {name: app, image: "app:1"}
  - wait: 18s
  - node: {action: down}
  - wait: 5s
  - node: {action: up}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: kubelet-restart-after-a-rejection
pods:
  - reject: OutOfcpu
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1"}
  - wait: 4s
  - node: {action: down}
  - wait: 5s
  - node: {action: up}
  - wait: 5s
---
apiVersion: podsim/v1
kind: Scenario
name: init-ends-while-the-kubelet-is-down
pods:
  - containers:
      init: {runs: [{after: 6s, exit: 0}]}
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
  - node: {action: down}
  - wait: 6s
  - node: {action: up}
  - wait: 6s
---
apiVersion: podsim/v1
kind: Scenario
name: crash-on-a-lost-node-always
pods:
  - containers:
      app: {runs: [{after: 20s, exit: 1}, {}]}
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
  - node: {action: down}
  - wait: 70s
  - node: {action: up}
  - wait: 8s
---
apiVersion: podsim/v1
kind: Scenario
name: deleted-while-the-runtime-is-down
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
  - node: {action: stopRuntime}
  - wait: 4s
  - delete: {}
  - wait: 10s
  - node: {action: startRuntime}
  - wait: 12s
