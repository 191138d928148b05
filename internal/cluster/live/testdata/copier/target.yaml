apiVersion: podsim/v1
kind: Target
name: copier
setup: [setup.yaml]
options: [{name: greeting}]
processes:
  - name: copier
    exec: [the-test-binary, -test.run=^TestCopierProcess$]
    env: {WEBHOOK_PORT: "${port.webhook}", GREETING: "${option.greeting} from ${namespace}"}
    ready: {tcp: webhook}
webhooks: {copier: webhook}
serviceAccount: system/copier
sample: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {app: copier}}, data: {order: copy}}
settle: 1s
