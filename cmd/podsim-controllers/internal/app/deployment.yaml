{{- $namespace := printf "%q" .Namespace -}}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{$namespace}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{.Name}}, namespace: {{$namespace}}}
{{- range .Controllers}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: podsim-{{.}}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: podsim-{{.}}}
subjects: [{kind: ServiceAccount, name: {{$.Name}}, namespace: {{$namespace}}}]
{{- end}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: {{.Name}}-election, namespace: {{$namespace}}}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{.Name}}-election, namespace: {{$namespace}}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{.Name}}-election}
subjects: [{kind: ServiceAccount, name: {{.Name}}, namespace: {{$namespace}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{.Name}}, namespace: {{$namespace}}}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: {{.Name}}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: {{.Name}}}
    spec:
      serviceAccountName: {{.Name}}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: {{printf "%q" .Image}}
          args:
            - --controllers={{join .Controllers ","}}
            - --leader-elect
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
          ports:
            - {name: metrics, containerPort: 8080}
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata: {name: {{.Name}}-metrics, namespace: {{$namespace}}}
spec:
  selector: {app.kubernetes.io/name: {{.Name}}}
  ports: [{name: metrics, port: 8080, targetPort: metrics}]
