apiVersion: podsim/v1
kind: Scenario
name: volume-claim-unbound
description: >-
  The pod is created with nodeName set, and its claim is not bound.
steps:
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - apply: {file: pod.yaml}
  - wait: 140s
