# The account under which tests run the controller, so that its role is tested too.
apiVersion: v1
kind: ServiceAccount
metadata: {name: podsim-workspace, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: podsim-workspace-test}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podsim-workspace}
subjects:
  - {kind: ServiceAccount, name: podsim-workspace, namespace: default}
