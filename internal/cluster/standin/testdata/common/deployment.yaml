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
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-scales-in-proportion
description: Scaling a stuck rollout keeps the parts that the old and the new ReplicaSet have of it.
pods:
  - images: {bad: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 10
        strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {availableReplicas: 10}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "bad"}]}}}}}
  - expect: {match: {status: {replicas: 13, updatedReplicas: 5, availableReplicas: 8}}}
  - patch: {merge: {spec: {replicas: 15}}}
  - expect: {match: {status: {replicas: 18, updatedReplicas: 7, availableReplicas: 11}}}
  - patch: {merge: {spec: {replicas: 6}}}
  - expect: {match: {status: {observedGeneration: 4, replicas: 9, updatedReplicas: 5, availableReplicas: 4}}}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-notes-a-rollback
description: A ReplicaSet that becomes the latest again remembers which revision it was.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {availableReplicas: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {match: {status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app"}]}}}}}
  - expect: {object: {kind: ReplicaSet, nth: 1}, match: {metadata: {annotations: {deployment.kubernetes.io/revision: "3", deployment.kubernetes.io/revision-history: "1"}}}}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-trims-history-while-paused
description: A paused Deployment still forgets old revisions.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 0
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: ReplicaSet, as: first}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {object: {kind: ReplicaSet, nth: 2}}
  - patch: {merge: {spec: {paused: true, revisionHistoryLimit: 0}}}
  - expect: {object: first, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-cannot-make-a-replicaset
description: Progressing says so if the ReplicaSet is refused.
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 0
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: ReplicaSet}
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {count/replicasets.apps: "1"}}}
  - expect: {object: ResourceQuota/q, match: {status: {used: {count/replicasets.apps: "1"}}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {match: {status: {conditions: [{type: Progressing, status: "False", reason: ReplicaSetCreateError}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: deployment-is-held-back-by-a-quota
description: The ReplicaSet's failure is the Deployment's too.
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: "1"}}}
  - expect: {match: {status: {used: {pods: "0"}}}}
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 3
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Deployment/x, match: {status: {replicas: 1, conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]}}}
