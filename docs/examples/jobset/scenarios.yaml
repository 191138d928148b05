apiVersion: podsim/v1
kind: Scenario
name: completes
target: target.yaml
steps:
  - create: {}
  - expect: {phase: Completed, within: 5m}
  - delete: {}
  - expect: {absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: pull-fails-then-recovers
target: target.yaml
pods:
  - match: {nth: 1}
    containers: {train: {pull: {error: notFound, times: 3}}}
steps:
  - create: {}
  - expect: {phase: Completed, cel: "size(allPods) == 2", within: 15m}
---
apiVersion: podsim/v1
kind: Scenario
name: oom-restarts-all
target: target.yaml
steps:
  - create: {}
  - oomKill: {pod: {nth: 1}}
  - expect: {phase: Completed, match: {status: {restarts: 1}}, cel: "size(allPods) == 4", within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: three-137s-fail-it
target: target.yaml
pods:
  - containers: {train: {runs: [{after: 10s, exit: 137}]}}
steps:
  - create: {}
  - expect: {phase: Failed, match: {status: {restarts: 2}}, within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: reboot-255
target: target.yaml
steps:
  - create: {}
  - expect: {cel: "size(pods.filter(p, p.status.phase == 'Running')) == 2"}
  - node: {action: reboot, of: {nth: 1}}
  - expect: {phase: Completed, match: {status: {restarts: 1}}, within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: eviction
target: target.yaml
steps:
  - create: {}
  - evict: {pod: {nth: 1}}
  - expect: {phase: Completed, match: {status: {restarts: 1}}, within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: stale-jobs-count-one-restart
target: target.yaml
steps:
  - create: {}
  - watch: {resource: jobs, lag: 40s}
  - kill: {pod: {nth: 1}}
  - expect: {phase: Completed, match: {status: {restarts: 1}}, within: 15m}
---
apiVersion: podsim/v1
kind: Scenario
name: no-pods-while-its-webhook-is-down
description: Its webhook on pods may not be ignored, so a Job gets no pod for a failed one until the controller is back.
target: target.yaml
pods:
  - containers: {train: {runs: [{after: 30s, exit: 0}]}}
steps:
  - create: {}
  - expect: {cel: "size(pods.filter(p, p.status.phase == 'Running')) == 2"}
  - patch: {object: Job/js-w-0, merge: {spec: {backoffLimit: 1}}}
  - controller: stop
  - kill: {pod: {labels: {job-name: js-w-0}}}
  - expect: {cel: "size(allPods) == 2", for: 20s}
  - controller: start
  - expect: {phase: Completed, cel: "size(allPods) == 3", within: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: exclusive-placement
description: The webhooks refuse a Job's second pod until they have read where its first is, and then send it there.
target: target.yaml
pods:
  - containers: {train: {runs: [{after: 30s, exit: 0}]}}
steps:
  - create:
      metadata: {annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: kubernetes.io/hostname}}
      spec:
        replicatedJobs:
          - name: w
            replicas: 2
            template:
              spec: {parallelism: 2, completions: 2, template: {spec: {containers: [{name: train, image: "example.com/train:1"}]}}}
  - expect:
      phase: Completed
      cel: >-
        size(allPods) == 4 &&
        allPods.all(p, allPods.all(q, (p.spec.nodeName == q.spec.nodeName) == (p.metadata.labels['job-name'] == q.metadata.labels['job-name'])))
      within: 5m
