apiVersion: podsim/v1
kind: Target
name: jobset
crds: [rendered/crds.yaml]
setup: [rendered/setup.yaml] # RBAC, the webhook configurations, and the empty Secret in which it keeps its certificate
processes:
  - name: jobset
    go: sigs.k8s.io/jobset
    args: [--config, "${file.config}"]
    files:
      config: |
        apiVersion: config.jobset.x-k8s.io/v1alpha1
        kind: Configuration
        leaderElection: {leaderElect: false}
        webhook: {host: 127.0.0.1, port: ${port.hooks}}
        health: {healthProbeBindAddress: "127.0.0.1:${port.health}"}
        metrics: {bindAddress: "0"}
    certDirs: [/tmp/k8s-webhook-server/serving-certs] # It makes its own certificate, and waits for that to be mounted here.
webhooks: {jobset-webhook-service: hooks}
serviceAccount: jobset-system/jobset-controller-manager
nodes: 2
sample: # Its webhook adds the defaults, without which the controller panics.
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata: {name: js}
  spec:
    failurePolicy: {maxRestarts: 2}
    replicatedJobs:
      - name: w
        replicas: 2
        template:
          spec:
            parallelism: 1
            completions: 1
            backoffLimit: 0
            template: {spec: {restartPolicy: Never, containers: [{name: train, image: "example.com/train:1"}]}}
pods:
  - containers: {train: {runs: [{after: 2m, exit: 0}], onTerm: {after: 5s, exit: 143}}}
actions:
  suspend: [{patch: {merge: {spec: {suspend: true}}}}]
  resume: [{patch: {merge: {spec: {suspend: false}}}}]
phase: >-
  object.?status.?terminalState.orValue('') != '' ? object.status.terminalState :
  object.?status.?conditions.orValue([]).exists(c, c.type == 'Suspended' && c.status == 'True') ? 'Suspended' : 'Active'
terminal: [Completed, Failed]
settled: [Completed, Failed, Suspended]
settle: 20m
invariants:
  - name: restarts-bounded
    guarantee: A JobSet restarts at most maxRestarts times.
    always: object.?status.?restartsCountTowardsMax.orValue(0) <= object.spec.?failurePolicy.?maxRestarts.orValue(0)
  - name: finished-runs-nothing
    guarantee: At rest, a finished or suspended JobSet has no running pod.
    eventually: phase == 'Active' || pods.all(p, p.status.phase in ['Succeeded', 'Failed'])
  - name: completed-means-succeeded
    guarantee: Completed means that each replica had a pod that succeeded.
    always: >-
      phase != 'Completed' || size(allPods.filter(p, p.status.phase == 'Succeeded')) >= (object.spec.successPolicy.operator == 'All' ? 2 : 1)
  - name: blocking-recreate-blocks
    guarantee: With BlockingRecreate, pods of two attempts never run together (API comment).
    always: >-
      object.spec.?failurePolicy.?restartStrategy.orValue('') != 'BlockingRecreate' ||
      pods.filter(p, p.status.?phase.orValue('') == 'Running').all(p, pods.filter(q, q.status.?phase.orValue('') == 'Running').all(q,
      p.metadata.labels['jobset.sigs.k8s.io/restart-attempt'] == q.metadata.labels['jobset.sigs.k8s.io/restart-attempt']))
  - name: suspended-follows-spec
    guarantee: At rest, an unfinished JobSet is Suspended if and only if its spec says so.
    eventually: phase in ['Completed', 'Failed'] || (phase == 'Suspended') == object.spec.?suspend.orValue(false)
exploration:
  variants:
    - {spec: {failurePolicy: {restartStrategy: BlockingRecreate}}}
    - {spec: {successPolicy: {operator: Any}}}
    - {spec: {startupPolicy: {startupPolicyOrder: InOrder}}}
    - {spec: {failurePolicy: null}}
