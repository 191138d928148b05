apiVersion: podsim/v1
kind: Scenario
name: claim-with-no-class-waits-for-a-pod
description: As on kind, it gets the class standard, and then a folder on the node of its first pod.
nodes: 2
steps:
  - expect: {object: StorageClass/standard, match: {provisioner: rancher.io/local-path, volumeBindingMode: WaitForFirstConsumer, reclaimPolicy: Delete}}
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim/data, phase: Pending, match: {spec: {storageClassName: standard}}, for: 2s}
  - expect: {object: Event, match: {reason: WaitForFirstConsumer, message: "waiting for first consumer to be created before binding"}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: first}, spec: {nodeSelector: {kubernetes.io/hostname: node-2}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/first, phase: Running}
  - expect: {object: PersistentVolumeClaim/data, phase: Bound, match: {metadata: {annotations: {volume.kubernetes.io/selected-node: node-2, volume.kubernetes.io/storage-provisioner: rancher.io/local-path, pv.kubernetes.io/bind-completed: "yes", pv.kubernetes.io/bound-by-controller: "yes"}}}}
  - expect: {object: Event, match: {reason: ProvisioningSucceeded}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: second}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/second, match: {spec: {nodeName: node-2}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: elsewhere}, spec: {nodeSelector: {kubernetes.io/hostname: node-1}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/elsewhere
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: 1 node(s) didn't match PersistentVolume's node affinity, 1 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: pod-keeps-its-place-while-its-volume-is-made
description: So two that must be apart choose different nodes. A provisioner that gives up has the pod placed afresh.
nodes: 2
without: [provisioner]
steps:
  - apply:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: b}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {app: db}}, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}, volumes: [{name: a, persistentVolumeClaim: {claimName: a}}], containers: [{name: app, image: app}]}}
  - expect: {object: PersistentVolumeClaim/a, match: {metadata: {annotations: {volume.kubernetes.io/selected-node: node-1}}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {app: db}}, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}, volumes: [{name: b, persistentVolumeClaim: {claimName: b}}], containers: [{name: app, image: app}]}}
  - expect: {object: PersistentVolumeClaim/b, phase: Pending, match: {metadata: {annotations: {volume.kubernetes.io/selected-node: node-2}}}, for: 1s}
  - patch: {object: PersistentVolumeClaim/b, merge: {metadata: {annotations: {volume.kubernetes.io/selected-node: null}}}}
  - expect: {object: PersistentVolumeClaim/b, match: {metadata: {annotations: {volume.kubernetes.io/selected-node: node-2}}}}
  - expect: {object: Pod/a, cel: "!has(object.spec.nodeName)"}
  - apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: by-hand}, spec: {storageClassName: standard, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}]}}, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: by-hand}}}
  - patch: {object: PersistentVolumeClaim/a, merge: {spec: {volumeName: by-hand}}}
  - expect: {object: Pod/a, match: {spec: {nodeName: node-1}}}
---
apiVersion: podsim/v1
kind: Scenario
name: claim-grows
description: A class that binds at once needs no pod, and one that allows it lets a claim grow.
steps:
  - apply:
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: elastic}, provisioner: example.com/disks, allowVolumeExpansion: true, reclaimPolicy: Retain}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: elastic, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim/data, phase: Bound}
  - patch: {object: PersistentVolumeClaim/data, merge: {spec: {resources: {requests: {storage: 2Gi}}}}}
  - expect: {object: PersistentVolumeClaim/data, conditions: {Resizing: True}, match: {status: {capacity: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim/data, match: {status: {conditions: null, capacity: {storage: 2Gi}}}}
  - delete: {object: PersistentVolumeClaim/data}
  - expect: {object: PersistentVolume, phase: Released, match: {spec: {capacity: {storage: 2Gi}}}, for: 1s}
