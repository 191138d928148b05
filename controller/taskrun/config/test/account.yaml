# The account under which tests run the controller, so that its role is tested too.
apiVersion: v1
kind: ServiceAccount
metadata: {name: podsim-taskrun, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: podsim-taskrun-test}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podsim-taskrun}
subjects:
  - {kind: ServiceAccount, name: podsim-taskrun, namespace: default}
