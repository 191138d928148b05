apiVersion: podsim/v1
kind: Scenario
name: statefulset-goes-in-order
description: Pods start from the lowest ordinal, and are updated and removed from the highest.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        serviceName: web
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {object: Pod/web-1}
  - expect: {object: Pod/web-0, conditions: {Ready: True}, match: {spec: {hostname: web-0, subdomain: web}, metadata: {labels: {apps.kubernetes.io/pod-index: "0", statefulset.kubernetes.io/pod-name: web-0}}}, within: 0s}
  - expect: {match: {status: {replicas: 2, readyReplicas: 2, availableReplicas: 2, currentReplicas: 2, updatedReplicas: 2}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app:2}]}}}}}
  - expect: {object: {kind: Pod, name: web-1, nth: 2}, conditions: {Ready: True}}
  - expect: {object: Pod/web-0, cel: "!has(object.metadata.deletionTimestamp) && object.spec.containers[0].image == 'app'", within: 0s}
  - expect: {match: {status: {readyReplicas: 2, observedGeneration: 2}}, cel: "object.status.currentRevision == object.status.updateRevision"}
  - expect: {object: ControllerRevision, match: {revision: 2}}
  - patch: {merge: {spec: {replicas: 0}}}
  - expect: {object: Pod/web-1, absent: true}
  - expect: {object: Pod/web-0, phase: Running, within: 0s}
  - expect: {object: Pod, absent: true}
  - expect: {object: Event, match: {reason: SuccessfulDelete, message: delete Pod web-0 in StatefulSet web successful}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-holds-a-partition
description: Below the partition, even a replacement has the old template.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        serviceName: web
        replicas: 2
        podManagementPolicy: Parallel
        updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {replicas: 2}}, cel: "!has(object.status.readyReplicas)"}
  - expect: {match: {status: {readyReplicas: 2}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: app:2}]}}}}}
  - expect: {match: {status: {observedGeneration: 2, currentReplicas: 1, updatedReplicas: 1, readyReplicas: 2}}}
  - evict: {by: kubelet, pod: Pod/web-0}
  - expect: {object: {kind: Pod, name: web-0, nth: 2}, phase: Running, match: {spec: {containers: [{name: app, image: app}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-makes-and-drops-claims
description: Claims go with their pod or with the set, as the retention policy says.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        serviceName: web
        replicas: 2
        podManagementPolicy: Parallel
        persistentVolumeClaimRetentionPolicy: {whenScaled: Delete, whenDeleted: Delete}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {object: PersistentVolumeClaim/data-web-1, match: {metadata: {labels: {app: web}}}}
  - expect: {object: Pod/web-1, match: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data-web-1}}]}}}
  - patch: {merge: {spec: {replicas: 1}}}
  - expect: {object: PersistentVolumeClaim/data-web-1, absent: true}
  - expect: {object: PersistentVolumeClaim/data-web-0, cel: "object.metadata.ownerReferences[0].kind == 'StatefulSet'"}
  - delete: {}
  - expect: {object: PersistentVolumeClaim, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-makes-a-claim-again
description: A Pending pod whose claim is gone gets another.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 1
        volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: absent, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/x-0, conditions: {PodScheduled: False}}
  - expect: {object: PersistentVolumeClaim/data-x-0, phase: Pending, as: first}
  - delete: {object: first}
  - expect: {object: first, absent: true}
  - patch: {object: Pod/x-0, merge: {metadata: {annotations: {poke: "1"}}}}
  - expect: {object: {kind: PersistentVolumeClaim, nth: 2}, phase: Pending}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-restores-identity
description: A pod gets the label with its name back.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {readyReplicas: 1}}}
  - patch: {object: Pod/x-0, merge: {metadata: {labels: {statefulset.kubernetes.io/pod-name: other}}}}
  - expect: {object: Event, match: {reason: SuccessfulUpdate}}
  - expect: {object: Pod/x-0, match: {metadata: {labels: {statefulset.kubernetes.io/pod-name: x-0}}}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-keeps-the-unhealthy-in-order
description: With two surplus pods unready, scaling down is stuck.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 2
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app, readinessProbe: {exec: {command: [ok]}, periodSeconds: 1, failureThreshold: 1}}]}}
  - expect: {match: {status: {readyReplicas: 2}}}
  - probe: {pod: x-0, readiness: false}
  - probe: {pod: x-1, readiness: false}
  - expect: {match: {status: {replicas: 2, availableReplicas: 0}}}
  - patch: {merge: {spec: {replicas: 0}}}
  - expect: {match: {status: {observedGeneration: 2, replicas: 2, currentReplicas: 2}}, for: 3s}
  - probe: {pod: x-0, readiness: true}
  - expect: {object: Pod/x-1, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-reports-while-deleted
description: The status follows the pods of a set that a finalizer holds.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x, finalizers: [podsim.test/hold]}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {readyReplicas: 1}}}
  - delete: {}
  - delete: {object: Pod/x-0}
  - expect: {match: {status: {replicas: 0}}}
  - patch: {merge: {metadata: {finalizers: null}}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-owns-the-claim-of-a-refused-pod
description: A claim goes with the set though its pod was never made.
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: "0"}}}
  - expect: {match: {status: {used: {pods: "0"}}}}
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 1
        persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: absent, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: PersistentVolumeClaim, match: {metadata: {ownerReferences: [{kind: StatefulSet, name: x}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-cannot-add-a-volume
description: An adopted pod that lacks its claim holds up the rest.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: x-0, labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {conditions: {Ready: True}}
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 2
        volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: absent, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Event, match: {reason: FailedUpdate}}
  - never: {object: Pod/x-1}
