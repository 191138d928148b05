apiVersion: podsim/v1
kind: Scenario
name: claims-that-stop-a-pod
description: One that is being deleted, is lost, or is held by another pod, and a volume that is out of reach.
steps:
  - apply:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: single}, spec: {storageClassName: "", capacity: {storage: 1Gi}, accessModes: [ReadWriteOncePod], csi: {driver: example.com, volumeHandle: single}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: single}, spec: {storageClassName: "", volumeName: single, accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: holder}, spec: {volumes: [{name: single, persistentVolumeClaim: {claimName: single}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/holder, phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: rival}, spec: {volumes: [{name: single, persistentVolumeClaim: {claimName: single}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/rival
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod."}]}}
  - delete: {object: Pod/holder}
  - expect: {object: Pod/rival, phase: Running}
  - patch: {object: PersistentVolumeClaim/single, merge: {metadata: {finalizers: null}}}
  - expect: {object: PersistentVolumeClaim/single, match: {metadata: {finalizers: [kubernetes.io/pvc-protection]}}}
  - delete: {object: PersistentVolumeClaim/single}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: late}, spec: {volumes: [{name: single, persistentVolumeClaim: {claimName: single}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/late
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: persistentvolumeclaim \"single\" is being deleted. not found"}]}}
  - apply:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: far}, spec: {storageClassName: "", nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-9]}]}]}}, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: far}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: far}, spec: {storageClassName: "", volumeName: far, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim/far, phase: Bound}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: far}, spec: {volumes: [{name: far, persistentVolumeClaim: {claimName: far}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/far
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't match PersistentVolume's node affinity. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - delete: {object: PersistentVolume/far}
  - expect: {object: PersistentVolume/far, phase: Bound, for: 1s}
  - patch: {object: PersistentVolume/far, merge: {metadata: {finalizers: null}}}
  - expect: {object: PersistentVolumeClaim/far, phase: Lost, match: {status: {capacity: null}}}
  - expect: {object: Event, match: {reason: ClaimLost, message: "Bound claim has lost its PersistentVolume. Data on the volume is lost!"}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: lost}, spec: {volumes: [{name: far, persistentVolumeClaim: {claimName: far}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/lost
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: persistentvolumeclaim \"far\" bound to non-existent persistentvolume \"far\". not found"}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: volumes-that-do-not-suit
description: A claim gets the volume that it names only if that suits and is free. What nobody can delete fails or stays.
steps:
  - apply:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: nfs}, spec: {storageClassName: "", persistentVolumeReclaimPolicy: Delete, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], nfs: {server: 192.0.2.1, path: /}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: csi}, spec: {storageClassName: "", persistentVolumeReclaimPolicy: Delete, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: csi}}}
  - expect: {object: PersistentVolume/csi, phase: Available}
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: large}, spec: {storageClassName: "", volumeName: nfs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
  - expect: {object: Event, match: {reason: VolumeMismatch, message: "Cannot bind to requested volume \"nfs\": requested PV is too small"}}
  - apply:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: nfs}, spec: {storageClassName: "", volumeName: nfs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: csi}, spec: {storageClassName: "", volumeName: csi, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim/nfs, phase: Bound}
  - expect: {object: PersistentVolumeClaim/csi, phase: Bound}
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: second}, spec: {storageClassName: "", volumeName: nfs, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: Event, match: {reason: FailedBinding, message: "volume \"nfs\" already bound to a different claim."}}
  - delete: {object: PersistentVolumeClaim/csi}
  - delete: {object: PersistentVolumeClaim/nfs}
  - expect: {object: PersistentVolume/nfs, phase: Failed, match: {status: {message: 'error getting deleter volume plugin for volume "nfs": no deletable volume plugin matched'}}}
  - expect: {object: PersistentVolume/csi, phase: Released, for: 1s}
  - apply:
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: manual}, provisioner: kubernetes.io/no-provisioner}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: manual}, spec: {storageClassName: manual, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: Event, match: {reason: ProvisioningFailed, message: "no volume plugin matched name: kubernetes.io/no-provisioner"}}
---
apiVersion: podsim/v1
kind: Scenario
name: own-default-class
description: It goes to claims that came before it too. Its claims wait for a pod that can be scheduled, and then for the provisioner.
steps:
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: early}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: Event, match: {reason: FailedBinding, message: "no persistent volumes available for this claim and no storage class is set"}}
  - apply: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: example.com/disks, volumeBindingMode: WaitForFirstConsumer, allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}
  - patch: {object: PersistentVolumeClaim/early, merge: {metadata: {labels: {resync: now}}}}
  - expect: {object: PersistentVolumeClaim/early, phase: Pending, match: {spec: {storageClassName: zonal}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: early, persistentVolumeClaim: {claimName: early}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/user
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't find available persistent volumes to bind. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - patch: {object: PersistentVolumeClaim/early, merge: {metadata: {labels: {resync: again}}}}
  - expect: {object: Event, match: {reason: WaitForPodScheduled, message: "waiting for pod user to be scheduled"}}
  - patch: {object: Node/node-1, merge: {metadata: {labels: {zone: a}}}}
  - expect: {object: PersistentVolumeClaim/early, match: {metadata: {annotations: {volume.kubernetes.io/selected-node: node-1, volume.kubernetes.io/storage-provisioner: example.com/disks, volume.beta.kubernetes.io/storage-provisioner: example.com/disks}}}}
  - expect: {object: Event, match: {reason: ExternalProvisioning, message: "Waiting for a volume to be created either by the external provisioner 'example.com/disks' or manually by the system administrator. If volume creation is delayed, please verify that the provisioner is running and correctly registered."}}
  - apply:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: full.example.com}, spec: {storageCapacity: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: full}, provisioner: full.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: full}, spec: {storageClassName: full, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: full}, spec: {volumes: [{name: full, persistentVolumeClaim: {claimName: full}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/full
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) did not have enough free storage. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: local-volumes-place-a-pod
description: Two claims need two volumes on one node, and the scheduler chooses them. A zone label binds as well.
nodes: 2
steps:
  - expect: {object: Node/node-1, cel: "!has(object.spec.taints)"}
  - expect: {object: Node/node-2, cel: "!has(object.spec.taints)"}
  - patch: {object: Node/node-1, merge: {metadata: {labels: {topology.kubernetes.io/zone: a}}}}
  - patch: {object: Node/node-2, merge: {metadata: {labels: {topology.kubernetes.io/zone: b}}}}
  - apply:
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disks}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: lone}, spec: {storageClassName: disks, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}]}}, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: lone}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: left}, spec: {storageClassName: disks, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}]}}, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: left}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: right}, spec: {storageClassName: disks, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}]}}, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: right}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: zoned, labels: {topology.kubernetes.io/zone: c}}, spec: {storageClassName: "", capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: zoned}}}
  - expect: {object: PersistentVolume/zoned, phase: Available}
  - apply:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: b}, spec: {storageClassName: disks, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: zoned}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: a}}, {name: b, persistentVolumeClaim: {claimName: b}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/user, match: {spec: {nodeName: node-2}}}
  - expect: {object: PersistentVolumeClaim/a, phase: Bound, cel: "!('volume.kubernetes.io/selected-node' in object.metadata.annotations)"}
  - expect: {object: PersistentVolume/lone, phase: Available}
  - expect: {object: PersistentVolumeClaim/zoned, phase: Bound}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: zoned}, spec: {volumes: [{name: zoned, persistentVolumeClaim: {claimName: zoned}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/zoned
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: 2 node(s) had no available volume zone. no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: ephemeral-claim-is-the-pods-own
description: Another claim of that name holds the pod up until it goes.
steps:
  - apply:
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: p-tmp}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {metadata: {labels: {use: tmp}}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p, cel: "object.status.conditions[0].message.endsWith('/p (pod is not owner). not found')"}
  - expect: {object: Event, match: {reason: FailedBinding, type: Warning}, cel: "object.message.startsWith('ephemeral volume tmp: PVC ')"}
  - delete: {object: PersistentVolumeClaim/p-tmp}
  - expect: {object: PersistentVolumeClaim/p-tmp, match: {metadata: {labels: {use: tmp}, ownerReferences: [{kind: Pod, name: p, controller: true}]}}}
  - delete: {object: Pod/p}
  - expect: {object: PersistentVolumeClaim, absent: true}
