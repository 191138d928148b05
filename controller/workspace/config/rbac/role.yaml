---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsim-workspace
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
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
  - workspaces
  verbs:
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - podsim.test
  resources:
  - workspaces/finalizers
  - workspaces/status
  verbs:
  - update
