---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: podsim-taskrun
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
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
  - taskruns
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - podsim.test
  resources:
  - taskruns/finalizers
  - taskruns/status
  verbs:
  - update
