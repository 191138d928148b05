apiVersion: podsim/v1
kind: Scenario
name: replicaset-keeps-its-count
description: It replaces a deleted pod, and drops an unready one first.
pods:
  - match: {nth: 3}
    containers: {app: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {replicas: 2, fullyLabeledReplicas: 2, readyReplicas: 2, availableReplicas: 2, observedGeneration: 1}}}
  - delete: {object: {kind: Pod, nth: 1}}
  - expect: {object: {kind: Pod, nth: 3}, phase: Pending, conditions: {Ready: False}}
  - patch: {merge: {spec: {replicas: 1}}}
  - expect: {object: {kind: Pod, nth: 3}, absent: true}
  - expect: {object: {kind: Pod, nth: 2}, phase: Running, for: 1s}
  - never: {object: {kind: Pod, nth: 4}}
---
apiVersion: podsim/v1
kind: Scenario
name: replicaset-adopts-and-releases
description: Labels decide which pods are its own.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {phase: Running}
  - apply:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {cel: "object.metadata.ownerReferences[0].kind == 'ReplicaSet'"}
  - expect: {object: ReplicaSet, cel: "size(allPods) == 1", for: 1s}
  - patch: {merge: {metadata: {labels: {app: other}}}}
  - expect: {cel: "!has(object.metadata.ownerReferences)"}
  - expect: {object: {kind: Pod, name: "web-*"}, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: replicationcontroller-keeps-its-pods
description: It replaces a lost pod and follows its replicas.
steps:
  - apply:
      apiVersion: v1
      kind: ReplicationController
      metadata: {name: x}
      spec:
        replicas: 2
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {replicas: 2, fullyLabeledReplicas: 2, readyReplicas: 2, availableReplicas: 2}}}
  - delete: {object: {kind: Pod, nth: 1}}
  - expect: {object: {kind: Pod, nth: 3}, phase: Running, match: {metadata: {ownerReferences: [{apiVersion: v1, kind: ReplicationController, name: x}]}}}
  - patch: {merge: {spec: {replicas: 1}}}
  - expect: {match: {status: {observedGeneration: 2, replicas: 1, readyReplicas: 1}}}
---
apiVersion: podsim/v1
kind: Scenario
name: replicaset-adopts-no-ended-pod
description: An orphan that has ended stays an orphan.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - exit: {code: 0}
  - expect: {phase: Succeeded}
  - apply:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: x}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: ReplicaSet/x, match: {status: {readyReplicas: 1}}}
  - never: {object: Pod/p, cel: "has(object.metadata.ownerReferences)"}
