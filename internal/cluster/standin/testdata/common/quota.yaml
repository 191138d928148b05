apiVersion: podsim/v1
kind: Scenario
name: quota-counts-what-exists
description: It counts what came before it, and leaves out entries that nothing uses up.
pods:
  - match: {name: done}
    containers: {app: {runs: [{after: 1s, exit: 0}]}}
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: done}, spec: {restartPolicy: Never, containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: timed}, spec: {activeDeadlineSeconds: 600, containers: [{name: app, image: app, resources: {requests: {cpu: 100m}, limits: {cpu: 300m}}}]}}
      - {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{name: a, port: 1}, {name: b, port: 2}]}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}}
      - {apiVersion: v1, kind: Secret, metadata: {name: key}}
  - expect: {object: Pod/done, phase: Succeeded}
  - apply:
      - apiVersion: v1
        kind: ResourceQuota
        metadata: {name: all}
        spec:
          hard:
            pods: 5
            count/pods: 5
            cpu: 4
            limits.cpu: 4
            secrets: 5
            services.nodeports: 5
            services.loadbalancers: 5
            slow.storageclass.storage.k8s.io/requests.storage: 9Gi
            count/jobs.batch: 5
            count/jobs: 5
            limits.example.com/gpu: 1
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: endless}, spec: {hard: {pods: 5}, scopes: [NotTerminating]}}
  - expect:
      object: ResourceQuota/all
      cel: >-
        object.status.used == {'pods': '1', 'count/pods': '2', 'cpu': '100m', 'limits.cpu': '300m', 'secrets': '1', 'services.nodeports': '2',
        'services.loadbalancers': '1', 'slow.storageclass.storage.k8s.io/requests.storage': '3Gi', 'count/jobs.batch': '0'}
  - expect: {object: ResourceQuota/endless, match: {status: {used: {pods: "0"}}}}
  - delete: {object: Secret/key}
  - delete: {object: Pod/timed}
  - expect: {object: ResourceQuota/all, match: {status: {used: {secrets: "0", pods: "0", cpu: "0", count/pods: "1"}}}}
---
apiVersion: podsim/v1
kind: Scenario
name: quota-holds-back-a-deployment
description: The quota binds from the next step on, and the ReplicaSet tries until there is room.
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: 1}}}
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
  - expect: {object: Event, match: {reason: FailedCreate, type: Warning}, cel: "object.message.matches('^Error creating: pods .* is forbidden: exceeded quota: small, requested: pods=1, used: pods=1, limited: pods=1$')"}
  - expect: {object: Deployment, match: {status: {replicas: 1}}, cel: "object.status.conditions.exists(c, c.type == 'ReplicaFailure' && c.reason == 'FailedCreate')"}
  - patch: {object: ResourceQuota/small, merge: {spec: {hard: {pods: 2}}}}
  - expect: {object: Deployment, match: {status: {readyReplicas: 2}}, cel: "!object.status.conditions.exists(c, c.type == 'ReplicaFailure')"}
---
apiVersion: podsim/v1
kind: Scenario
name: quota-lets-a-job-through-in-turn
description: A pod that has ended makes room, and a refused one is no failure of the Job.
pods:
  - containers: {app: {runs: [{after: 1s, exit: 0}]}}
steps:
  - apply: {apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: Container, default: {cpu: 500m}}]}}
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {requests.cpu: 700m}}}
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec: {completions: 2, parallelism: 2, backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
  - never: {object: Job, match: {status: {active: 2}}}
  - expect: {object: Event, match: {reason: FailedCreate}, cel: "object.message.endsWith('requested: requests.cpu=500m, used: requests.cpu=500m, limited: requests.cpu=700m')"}
  - expect: {object: Job, conditions: {Complete: True}, match: {status: {succeeded: 2}}}
---
apiVersion: podsim/v1
kind: Scenario
name: quota-holds-back-a-statefulsets-claim
steps:
  - apply: {apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {persistentvolumeclaims: 0, pods: 0}}}
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec: {containers: [{name: app, image: app}]}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  - expect: {object: Event, match: {reason: FailedCreate}, cel: "object.message.startsWith('create Claim data-db-0 for Pod db-0 in StatefulSet db failed error: persistentvolumeclaims ')"}
  - expect: {object: Event, match: {reason: FailedCreate}, cel: "object.message.startsWith('create Pod db-0 in StatefulSet db failed error: failed to create PVC data-db-0: ')"}
  - patch: {object: ResourceQuota/small, merge: {spec: {hard: {persistentvolumeclaims: 1}}}}
  - expect: {object: Event, match: {reason: FailedCreate}, cel: "object.message.startsWith('create Pod db-0 in StatefulSet db failed error: pods ')"}
  - delete: {object: ResourceQuota/small}
  - expect: {object: Pod/db-0}
