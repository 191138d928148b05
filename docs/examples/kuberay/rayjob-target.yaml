apiVersion: podsim/v1
kind: Target
name: rayjob
crds: [source/config/crd/bases]
processes:
  - name: kuberay
    go: github.com/ray-project/kuberay/ray-operator
    args:
      - --enable-leader-election=false
      - --metrics-addr=127.0.0.1:${port.metrics}
      - --health-probe-bind-address=127.0.0.1:${port.health}
      - --use-kubernetes-proxy=${option.proxy}
    env: {RAYJOB_STATUS_CHECK_TIMEOUT_SECONDS: "30"}
    ready: {tcp: health}
options:
  - {name: proxy, type: boolean, default: "false"}
sample:
  apiVersion: ray.io/v1
  kind: RayJob
  metadata: {name: job}
  spec:
    submissionMode: HTTPMode
    entrypoint: python train.py
    shutdownAfterJobFinishes: true
    rayClusterSpec:
      rayVersion: 2.46.0
      headGroupSpec:
        template: {spec: {containers: [{name: ray-head, image: rayproject/ray:2.46.0}]}}
pods:
  - containers:
      ray-head:
        # The dashboard knows of no job until one is submitted. That then runs for 20 s.
        answers:
          - {http: {port: 8265, method: POST, path: /api/jobs/, body: "*python train.py*"}, as: submitted, body: '{"job_id": "job"}'}
          - {http: {port: 8265, method: POST, path: /api/jobs/*/stop}, body: '{"stopped": true}'}
          - {http: {port: 8265, method: GET, path: /api/jobs/*}, since: submitted, until: 20s, body: '{"status": "RUNNING"}'}
          - {http: {port: 8265, method: GET, path: /api/jobs/*}, since: submitted, body: '{"status": "SUCCEEDED"}'}
          - {http: {port: 8265, method: GET, path: /api/jobs/*}, status: 404}
phase: object.status.jobDeploymentStatus
terminal: [Complete, Failed]
settled: [Complete, Failed]
invariants:
  - name: complete-means-succeeded
    guarantee: A RayJob is Complete only if its dashboard has said that the job succeeded.
    always: phase != 'Complete' || object.status.jobStatus == 'SUCCEEDED'
  - name: no-pods-after-the-end
    guarantee: With shutdownAfterJobFinishes, a RayJob that has ended has no pods.
    eventually: "!(phase in ['Complete', 'Failed']) || size(pods) == 0"
