apiVersion: podsim/v1
kind: Scenario
name: a-claim-says-whether-it-is-used
description: From 1.37 a bound claim has the condition Unused. A pod that has ended does not count.
kubernetes: "1.37"
steps:
  - apply:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: c}
        spec: {storageClassName: unused, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: unused}
        spec: {storageClassName: unused, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}
  - expect: {phase: Bound, conditions: {Unused: True}}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: app}], volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]}
  - expect: {conditions: {Unused: False}}
  - exit: {code: 0}
  - expect: {conditions: {Unused: True}}
