module example.com/agent-sandbox-tests

go 1.26.0

require sigs.k8s.io/agent-sandbox v1.0.13
