apiVersion: podsim/v1
kind: Target
name: job-controller
description: The Job controller of the real kube-controller-manager, unmodified.
processes:
  - name: kube-controller-manager
    exec:
      - kube-controller-manager # found beside envtest's kube-apiserver, else on the PATH
      - --kubeconfig=${kubeconfig}
      - --controllers=job-controller
      - --leader-elect=false
      - --bind-address=127.0.0.1
      - --secure-port=${port.health}
      - --cert-dir=${certDir}
    ready: {tcp: health}
serviceAccount: kube-system/job-controller # the API server has a role for it
without: [job]                             # podsim's own stand-in would compete with it
sample:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: work}
  spec:
    completions: 2
    parallelism: 2
    backoffLimit: 1
    template:
      spec:
        restartPolicy: Never
        terminationGracePeriodSeconds: 5
        containers: [{name: main, image: worker}]
pods:
  - containers: {main: {runs: [{after: 4s, exit: 0}], onTerm: {exit: 143}}}
actions:
  suspend: [{patch: {merge: {spec: {suspend: true}}}}]
  resume: [{patch: {merge: {spec: {suspend: false}}}}]
phase: |
  !has(object.status.conditions) ? 'Active' :
  object.status.conditions.exists(c, c.type == 'Complete') ? 'Complete' :
  object.status.conditions.exists(c, c.type == 'Failed') ? 'Failed' :
  object.status.conditions.exists(c, c.type == 'SuccessCriteriaMet') ? 'Completing' :
  object.status.conditions.exists(c, c.type == 'FailureTarget') ? 'Failing' :
  object.status.conditions.exists(c, c.type == 'Suspended' && c.status == 'True') ? 'Suspended' : 'Active'
transitions:
  Active: [Suspended, Completing, Failing, Complete, Failed]
  Suspended: [Active, Completing, Failing, Complete, Failed]
  Completing: [Complete]
  Failing: [Failed]
terminal: [Complete, Failed]
settled: [Complete, Failed, Suspended]
settle: 2m
invariants:
  - name: no-success-is-invented
    guarantee: A Job counts no more successes than pods that succeeded.
    always: "!has(object.status.succeeded) || object.status.succeeded <= size(allPods.filter(p, p.status.phase == 'Succeeded'))"
  - name: no-pod-counts-twice
    guarantee: Successes and failures together never outnumber the pods.
    always: |
      (has(object.status.succeeded) ? object.status.succeeded : 0) +
      (has(object.status.failed) ? object.status.failed : 0) <= size(allPods)
  - name: finished-jobs-let-go
    guarantee: A finished Job leaves its finalizer on no pod.
    eventually: "!(phase in ['Complete', 'Failed']) || pods.all(p, !has(p.metadata.finalizers))"
exploration:
  avoid: [node, pods/pull] # a lost node or image takes minutes of real time to show
