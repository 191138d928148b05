apiVersion: podsim/v1
kind: Scenario
name: budget-needs-a-scale
description: A maxUnavailable budget over pods whose owner has no scale subresource allows no disruption.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        parallelism: 2
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {status: {ready: 2}}}
  - apply: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {maxUnavailable: 1, selector: {matchLabels: {a: x}}}}
  - expect: {object: PodDisruptionBudget/b, match: {status: {disruptionsAllowed: 0, conditions: [{type: DisruptionAllowed, reason: SyncFailed, message: jobs.batch does not implement the scale subresource}]}}}
  - patch: {object: PodDisruptionBudget/b, merge: {spec: {maxUnavailable: null, minAvailable: 1}}}
  - expect: {object: PodDisruptionBudget/b, match: {status: {disruptionsAllowed: 1, expectedPods: 2}}}
---
apiVersion: podsim/v1
kind: Scenario
name: budget-counts-a-replicationcontroller
description: What it expects is the replicas, not the pods that there are.
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: "2"}}}
  - expect: {match: {status: {used: {pods: "0"}}}}
  - apply:
      apiVersion: v1
      kind: ReplicationController
      metadata: {name: x}
      spec:
        replicas: 3
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - apply: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {maxUnavailable: 1, selector: {matchLabels: {a: x}}}}
  - expect: {object: PodDisruptionBudget/b, match: {status: {expectedPods: 3, desiredHealthy: 2, currentHealthy: 2, disruptionsAllowed: 0}}}
