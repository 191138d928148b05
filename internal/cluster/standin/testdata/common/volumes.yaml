apiVersion: podsim/v1
kind: Scenario
name: claim-binds-the-smallest-volume
description: A claim in use outlasts its deletion, and its volume is then released.
steps:
  - apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: large}, spec: {storageClassName: "", capacity: {storage: 5Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: large}}}
  - apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: small}, spec: {storageClassName: "", capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: small}}}
  - expect: {object: PersistentVolume/small, phase: Available}
  - expect: {object: PersistentVolume/large, phase: Available}
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: PersistentVolumeClaim, phase: Bound, match: {spec: {volumeName: small}, status: {capacity: {storage: 2Gi}}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod, phase: Running}
  - delete: {object: PersistentVolumeClaim}
  - expect: {object: PersistentVolumeClaim, phase: Bound, for: 2s}
  - delete: {object: Pod}
  - expect: {object: PersistentVolumeClaim, absent: true}
  - expect: {object: PersistentVolume/small, phase: Released}
  - delete: {object: PersistentVolume/small}
  - expect: {object: PersistentVolume/small, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: claim-waits-for-its-first-consumer
description: It binds only when a pod needs it.
steps:
  - apply: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
  - apply: {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: "local", capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: disk}}}
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: Event, match: {reason: WaitForFirstConsumer}}
  - expect: {object: PersistentVolumeClaim, phase: Pending, for: 2s}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{name: app, image: app}]}}
  - expect: {object: PersistentVolumeClaim, phase: Bound}
  - expect: {object: Pod, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: claim-of-an-unknown-class
description: It stays Pending, and an Event says why.
steps:
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: gold, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect: {object: Event, match: {reason: ProvisioningFailed, message: 'storageclass.storage.k8s.io "gold" not found'}}
  - never: {phase: Bound}
