# The account under which tests run the controller, so that its role is tested too.
apiVersion: v1
kind: ServiceAccount
metadata: {name: podsim-memberset, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: podsim-memberset-test}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podsim-memberset}
subjects:
  - {kind: ServiceAccount, name: podsim-memberset, namespace: default}
