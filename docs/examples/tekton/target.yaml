apiVersion: podsim/v1
kind: Target
name: taskrun
crds: [source/config/300-crds]
setup: [source/config/config-*.yaml]
webhooks: strip # They are another program's, and the sample has the defaults that it would add.
processes:
  - name: controller
    go: github.com/tektoncd/pipeline/cmd/controller
    args:
      - -disable-ha
      - -entrypoint-image=example.test/entrypoint
      - -nop-image=example.test/nop
      - -sidecarlogresults-image=example.test/sidecarlogresults
      - -workingdirinit-image=example.test/workingdirinit
      - -shell-image=example.test/shell
      - -shell-image-win=example.test/shell-win
    env:
      SYSTEM_NAMESPACE: tekton-pipelines
      CONFIG_LEADERELECTION_NAME: config-leader-election-controller
      METRICS_DOMAIN: tekton.dev/pipeline
      PROBES_PORT: ${port.probes}
    ready: {tcp: probes}
sample:
  apiVersion: tekton.dev/v1
  kind: TaskRun
  metadata: {name: ci, labels: {app.kubernetes.io/managed-by: tekton-pipelines}}
  spec:
    serviceAccountName: default
    timeout: 1h
    taskSpec:
      steps: # always with a command, or Tekton asks a registry
        - {name: build, image: example.test/build, command: [make]}
        - {name: test, image: example.test/test, command: [make, test]}
      sidecars: [{name: db, image: example.test/db, command: [db]}]
pods: # what Tekton's entrypoint wrapper does
  - containers:
      step-build: {runs: [{waitFor: {annotation: tekton.dev/ready}, after: 3s, exit: 0}], onTerm: {exit: 255}}
      step-test:
        runs:
          - waitFor: # for ever, if step-build is killed
              container: step-build
              exit: 0
              otherwise: {exit: 1, message: '[{"key":"Reason","value":"Skipped","type":3}]'}
            after: 2s
            exit: 0
        onTerm: {exit: 2}
    images:
      example.test/nop: {runs: [{after: 100ms, exit: 0}]}
actions:
  cancel: [{patch: {merge: {spec: {status: TaskRunCancelled}}}}]
phase: |
  !has(object.status) || !has(object.status.conditions) ? 'New' :
  object.status.conditions[0].status == 'True' ? 'Succeeded' :
  object.status.conditions[0].status == 'False' ? 'Failed' :
  object.status.conditions[0].reason == 'Running' ? 'Running' : 'Pending'
terminal: [Succeeded, Failed]
settled: [Succeeded, Failed]
settle: 10m # less than the run's time-out, so a pod that stays Pending is a false alarm
