apiVersion: podsim/v1
kind: Target
processes:
  - name: manager
    exec: [./manager, "--health=:${port.health}", "--namespace=${namespace}"]
    env: {HOOKS: "${port.hooks}", CERTS: "${certDir}"}
    ready: {tcp: health}
webhooks: {webhook-service: hooks}
serviceAccount: system/manager
