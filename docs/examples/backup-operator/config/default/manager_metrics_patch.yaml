- op: add
  path: /spec/template/spec/containers/0/args/0
  value: --metrics-bind-address=:8443
