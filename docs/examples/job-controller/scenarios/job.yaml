apiVersion: podsim/v1
kind: Scenario
name: an-oom-kill-is-retried
description: The killed pod counts as one failure, and a third pod takes its place.
target: ../target.yaml
pods:
  - {match: {nth: 1}, containers: {main: {runs: [{after: 1s, oomKill: main}]}}}
steps:
  - create: {}
  - expect: {phase: Complete, match: {status: {succeeded: 2, failed: 1}}, cel: "size(allPods) == 3"}
---
apiVersion: podsim/v1
kind: Scenario
name: a-crash-while-counting
description: It dies between taking a finalizer off and raising the count, and still counts each pod once.
target: ../target.yaml
steps:
  - controller: {action: crash, after: {verb: patch, resource: pods}}
  - create: {}
  - expect: {phase: Complete, match: {status: {succeeded: 2}}, cel: "size(allPods) == 2"}
---
apiVersion: podsim/v1
kind: Scenario
name: status-writes-fail
description: An error and a conflict on the Job's status cost no pod and no count.
target: ../target.yaml
steps:
  - api: {verb: update, resource: jobs/status, fault: error, after: {verb: update, resource: jobs/status}}
  - api: {verb: update, resource: jobs/status, fault: conflict, after: {verb: update, resource: jobs/status}}
  - create: {}
  - expect: {phase: Complete, match: {status: {succeeded: 2}}, cel: "size(allPods) == 2"}
---
apiVersion: podsim/v1
kind: Scenario
name: a-stale-cache-makes-no-extra-pod
description: It remembers the pods that it has created but not yet seen.
target: ../target.yaml
steps:
  - watch: {resource: pods, hold: true}
  - create: {}
  - expect: {cel: "size(allPods) == 2", for: 3s}
  - watch: {resource: pods, release: latest}
  - expect: {phase: Complete, cel: "size(allPods) == 2"}
