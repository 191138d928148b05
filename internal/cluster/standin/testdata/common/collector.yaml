apiVersion: podsim/v1
kind: Scenario
name: background-deletion
description: The owner goes at once, and its dependents follow, all the way down.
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
  - delete: {}
  - expect: {absent: true}
  - expect: {object: Pod, phase: Running}
  - expect: {object: ReplicaSet, absent: true}
  - expect: {object: Pod, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: foreground-deletion
description: The owner stays until the last dependent that blocks it has gone.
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
  - patch: {object: Pod, merge: {metadata: {finalizers: [example.com/hold]}}}
  - delete: {propagation: foreground}
  - expect: {object: Pod, phase: Succeeded}
  - expect: {object: ReplicaSet, match: {metadata: {finalizers: [foregroundDeletion]}}, for: 2s}
  - expect: {match: {metadata: {finalizers: [foregroundDeletion]}}, for: 1s}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - expect: {absent: true}
  - expect: {object: ReplicaSet, absent: true, within: 0s}
---
apiVersion: podsim/v1
kind: Scenario
name: orphan-deletion
description: Dependents lose the reference and live on, and a new owner adopts them.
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
  - delete: {propagation: orphan}
  - expect: {absent: true}
  - expect: {object: ReplicaSet, cel: "!has(object.metadata.ownerReferences)", for: 2s}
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
  - expect: {object: ReplicaSet, cel: "size(object.metadata.ownerReferences) == 1"}
  - expect: {match: {status: {availableReplicas: 1}}}
  - never: {object: {kind: Pod, nth: 2}}
---
apiVersion: podsim/v1
kind: Scenario
name: an-owner-that-never-existed
description: Its dependent is collected, unless the kind is unknown.
steps:
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: doubtful, ownerReferences: [{apiVersion: example.com/v1, kind: Unknown, name: x, uid: "2"}]}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: dangling, ownerReferences: [{apiVersion: v1, kind: Secret, name: x, uid: "1"}]}}
  - expect: {object: ConfigMap/dangling, absent: true}
  - expect: {object: ConfigMap/doubtful, for: 2s}
---
apiVersion: podsim/v1
kind: Scenario
name: collector-overlooks-a-latecomer
description: What is made during a foreground deletion stays for as long as nothing else goes.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}, finalizers: [podsim.test/hold]}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {readyReplicas: 1}}}
  - delete: {propagation: foreground}
  - expect: {object: Pod/x-0, phase: Succeeded}
  - wait: 2s
  - patch: {object: Pod/x-0, merge: {metadata: {annotations: {poke: "1"}}}}
  - wait: 2s
  - expect: {object: ControllerRevision, for: 2s}
  - patch: {object: Pod/x-0, merge: {metadata: {finalizers: null}}}
  - expect: {absent: true}
  - expect: {object: ControllerRevision, absent: true}
