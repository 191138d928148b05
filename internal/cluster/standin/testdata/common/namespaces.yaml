apiVersion: podsim/v1
kind: Scenario
name: namespace-deletion
description: A namespace is emptied, says what holds it up, and goes when that has.
steps:
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: doomed}}
  - expect: {object: {kind: ServiceAccount, name: default, namespace: doomed}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p, namespace: doomed}, spec: {containers: [{name: app, image: app}]}}
  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: held, namespace: doomed, finalizers: [example.com/hold]}}
  - delete: {}
  - expect: {object: {kind: Pod, namespace: doomed}, absent: true}
  - expect: {match: {status: {conditions: [{type: NamespaceFinalizersRemaining, status: "True", reason: SomeFinalizersRemain, message: "Some content in the namespace has finalizers remaining: example.com/hold in 1 resource instances"}]}}}
  - patch: {object: {kind: ConfigMap, name: held, namespace: doomed}, merge: {metadata: {finalizers: null}}}
  - expect: {absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: default-service-account-returns
description: It is made again when it is deleted.
steps:
  - delete: {object: ServiceAccount/default}
  - expect: {object: {kind: ServiceAccount, name: default, nth: 2}}
