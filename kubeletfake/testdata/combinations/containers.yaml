apiVersion: podsim/v1
kind: Scenario
name: one-succeeds-one-fails-once-onfailure
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 0}]}
      other: {runs: [{after: 5s, exit: 1}, {after: 3s, exit: 0}]}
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
  - wait: 20s
---
apiVersion: podsim/v1
kind: Scenario
name: both-crash-together-always
pods:
  - containers:
      "*": {runs: [{after: 2s, exit: 1}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "app:1"}
  - wait: 25s
---
apiVersion: podsim/v1
kind: Scenario
name: fails-twice-then-succeeds-onfailure
pods:
  - containers:
      app: {runs: [{after: 2s, exit: 1}, {after: 2s, exit: 1}, {after: 2s, exit: 0}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: OnFailure
        containers:
          - {name: app, image: "app:1"}
  - wait: 30s
---
apiVersion: podsim/v1
kind: Scenario
name: oom-beside-a-missing-image-never
pods:
  - containers:
      app: {runs: [{after: 2s, oomKill: main}]}
      other: {pull: {error: notFound}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "other:1"}
  - wait: 20s
---
apiVersion: podsim/v1
kind: Scenario
name: two-share-a-missing-image
pods:
  - containers:
      "*": {pull: {error: unauthorized}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Always
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "app:1"}
  - wait: 30s
---
apiVersion: podsim/v1
kind: Scenario
name: start-error-then-runs-onfailure
pods:
  - containers:
      app: {runs: [{startError: no such file}, {}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: OnFailure
        containers:
          - {name: app, image: "app:1"}
  - wait: 20s
---
apiVersion: podsim/v1
kind: Scenario
name: one-of-two-lost-never
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "app:1"}
  - wait: 4s
  - loseContainer: {container: app}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: image-fixed-in-a-crash-loop
pods:
  - images: {"app:1": {runs: [{after: 2s, exit: 1}]}}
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
  - patch: {strategic: {spec: {containers: [{name: app, image: "app:2"}]}}}
  - wait: 10s
---
apiVersion: podsim/v1
kind: Scenario
name: image-swapped-for-one-that-exits-never
pods:
  - images: {"nop:1": {runs: [{exit: 0}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers:
          - {name: app, image: "app:1"}
          - {name: other, image: "app:1"}
  - wait: 4s
  - patch: {strategic: {spec: {containers: [{name: other, image: "nop:1"}]}}}
  - wait: 4s
  - exit: {code: 0, container: app}
  - wait: 5s
