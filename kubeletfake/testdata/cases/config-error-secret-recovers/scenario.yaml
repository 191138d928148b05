apiVersion: podsim/v1
kind: Scenario
name: config-error-secret-recovers
description: >-
  An env var of app refers to a key of a Secret that does not exist at first; once started, app runs until
  stopped. Outside actions: at 20.0 s Secret created without the key; at 45.0 s key added to the Secret.
steps:
  - apply: {file: pod.yaml}
  - wait: 20s
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: creds}, stringData: {other: x}}
  - wait: 25s
  - patch: {object: Secret/creds, merge: {stringData: {password: x}}}
  - wait: 9.8s
