apiVersion: podsim/v1
kind: Scenario
name: a-role-gathers-the-rules-of-others
steps:
  - apply:
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: whole}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: "yes"}}]}}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: b, labels: {part: "yes"}}, rules: [{apiGroups: [b], resources: [b], verbs: [get]}]}
      - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, labels: {part: "yes"}}, rules: [{apiGroups: [a], resources: [a], verbs: [get]}, {apiGroups: [b], resources: [b], verbs: [get]}]}
  - expect: {object: ClusterRole/whole, cel: "has(object.rules) && object.rules != null && object.rules.map(r, r.resources[0]) == ['a', 'b']"}
  - delete: {object: ClusterRole/a}
  - expect: {object: ClusterRole/whole, cel: "object.rules.map(r, r.resources[0]) == ['b']"}
