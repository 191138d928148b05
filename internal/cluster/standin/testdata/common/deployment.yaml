apiVersion: podsim/v1
kind: Scenario
name: deployment-rolls-forward-and-back
description: It surges by one, never loses availability, and reuses the old ReplicaSet for a rollback.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app:2}]}}}}}
  - expect: {match: {status: {observedGeneration: 2}}}
  - expect: {match: {status: {replicas: 3, updatedReplicas: 1}}}
  - expect: {match: {metadata: {annotations: {deployment.kubernetes.io/revision: "2"}}, status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}}}
  - expect: {match: {status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app}]}}}}}
  - expect: {object: {kind: ReplicaSet, nth: 1}, match: {metadata: {annotations: {deployment.kubernetes.io/revision: "3"}}, status: {availableReplicas: 2}}}
  - never: {object: {kind: ReplicaSet, nth: 3}}
  - never: {cel: "object.status.replicas > 3 || object.metadata.generation > 1 && object.status.availableReplicas < 2"}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-recreates
description: No new pod exists while an old one runs.
pods:
  - containers: {app: {onTerm: {after: 2s}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        strategy: {type: Recreate}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {availableReplicas: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app:2}]}}}}}
  - expect: {match: {status: {conditions: [{type: Available, status: "False", reason: MinimumReplicasUnavailable, message: "Deployment does not have minimum availability."}]}}}
  - expect: {match: {status: {observedGeneration: 2, updatedReplicas: 1, availableReplicas: 1}}}
  - never: {cel: "size(pods.filter(p, p.status.phase in ['Pending', 'Running'])) > 1"}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-times-out
description: A rollout that cannot pull its image is reported, and the old pod stays.
pods:
  - images: {typo: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        progressDeadlineSeconds: 8
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {availableReplicas: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: typo}]}}}}}
  - expect:
      match: {status: {updatedReplicas: 1, unavailableReplicas: 1, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
      cel: >
        object.status.conditions.exists(c, c.type == 'Progressing' &&
          pods.all(p, timestamp(c.lastUpdateTime) - timestamp(p.metadata.creationTimestamp) >= duration('5s')))
  - expect: {conditions: {Available: True}, within: 0s}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-pauses
description: It scales while paused, and rolls out when resumed.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {availableReplicas: 1}}}
  - patch: {merge: {spec: {paused: true}}}
  - expect: {match: {status: {conditions: [{type: Progressing, status: "Unknown", reason: DeploymentPaused, message: "Deployment is paused"}]}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app:2}]}}}}}
  - patch: {merge: {spec: {replicas: 2}}}
  - expect: {match: {status: {availableReplicas: 2}}, cel: "!has(object.status.updatedReplicas)"}
  - patch: {merge: {spec: {paused: false}}}
  - expect: {match: {status: {replicas: 2, updatedReplicas: 2, availableReplicas: 2}}}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-reports-refused-pods
description: A pod that the API server refuses shows as ReplicaFailure until the cause is gone.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {serviceAccountName: late, containers: [{name: app, image: app}]}
  - expect: {match: {status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]}}}
  - apply: {apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}
  - expect: {conditions: {Available: True}, cel: "object.status.conditions.all(c, c.type != 'ReplicaFailure')"}
---
apiVersion: podsim/v1
kind: Scenario
name: budget-follows-its-pods
description: A PodDisruptionBudget allows an eviction only while enough pods are ready.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - apply: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}
  - expect: {object: PodDisruptionBudget, match: {status: {expectedPods: 2, desiredHealthy: 1, currentHealthy: 2, disruptionsAllowed: 1}}}
  - evict: {by: api, pod: {nth: 1}}
  - expect: {object: PodDisruptionBudget, conditions: {DisruptionAllowed: False}, match: {status: {currentHealthy: 1}}}
  - expect: {object: PodDisruptionBudget, conditions: {DisruptionAllowed: True}}
