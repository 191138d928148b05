---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsim-memberset
rules:
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - podsim.test
  resources:
  - membersets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - podsim.test
  resources:
  - membersets/finalizers
  - membersets/status
  verbs:
  - update
