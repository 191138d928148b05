apiVersion: podsim/v1
kind: Scenario
name: claims-are-provisioned
description: A claim with no class gets a volume, which goes with it. So does an ephemeral one.
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web}
      spec:
        serviceName: web
        replicas: 1
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: app, image: app}]}
  - expect: {match: {status: {readyReplicas: 1}}}
  - expect: {object: PersistentVolume, phase: Bound, match: {spec: {claimRef: {name: data-web-0}}}}
  - delete: {}
  - delete: {object: PersistentVolumeClaim}
  - expect: {object: PersistentVolume, absent: true}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: scratch}, spec: {volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/scratch, phase: Running}
  - delete: {object: Pod/scratch}
  - expect: {object: PersistentVolumeClaim, absent: true}
