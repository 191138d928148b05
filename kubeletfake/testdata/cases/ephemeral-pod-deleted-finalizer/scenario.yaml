apiVersion: podsim/v1
kind: Scenario
name: ephemeral-pod-deleted-finalizer
description: >-
  At 6 s an ephemeral container is added, which exits 143 2 s after SIGTERM. At 14 s the pod is deleted.
pods:
  - containers:
      debug: {onTerm: {after: 2s, exit: 143}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: "127.0.0.1:5000/debug:1"}]}}}
  - wait: 8s
  - delete: {}
  - wait: 12s
  - patch: {merge: {metadata: {finalizers: null}}}
  - wait: 2s
