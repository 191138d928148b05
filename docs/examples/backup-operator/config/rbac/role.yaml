apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-role
rules:
- {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch]}
- {apiGroups: [storage.example.com], resources: [backups], verbs: [get, list, watch]}
- {apiGroups: [storage.example.com], resources: [backups/finalizers, backups/status], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager-role}
subjects:
- {kind: ServiceAccount, name: controller-manager, namespace: system}
