apiVersion: podsim/v1
kind: Scenario
name: a-failed-pull-delays-readiness
pods: [{containers: {agent: {pull: {error: notFound, times: 2}}}}]
steps:
  - create: {}
  - expect: {conditions: {Ready: False, PodScheduled: True}, for: 10s}
  - expect: {conditions: {Ready: True}, within: 2m}
---
apiVersion: podsim/v1
kind: Scenario
name: an-oom-kill-finishes-the-sandbox
steps:
  - create: {spec: {podTemplate: {spec: {restartPolicy: Never}}}}
  - expect: {conditions: {Ready: True}}
  - oomKill: {}
  - expect: {phase: PodFailed, conditions: {Ready: False, Finished: True}, cel: "size(allPods) == 1", for: 1h}
---
apiVersion: podsim/v1
kind: Scenario
name: a-failed-pod-is-recreated-on-request
steps:
  - create: {spec: {failedPodPolicy: Recreate, podTemplate: {spec: {restartPolicy: Never}}}}
  - expect: {conditions: {Ready: True}}
  - node: {action: reboot}
  - expect: {conditions: {Ready: True}, cel: "size(allPods) == 2"}
  - never: {conditions: {Finished: True}}
---
apiVersion: podsim/v1
kind: Scenario
name: a-suspension-waits-for-a-stubborn-pod
pods: [{containers: {agent: {onTerm: {ignore: true}}}}]
steps:
  - create: {}
  - expect: {conditions: {Ready: True}}
  - do: suspend
  - expect: {phase: SandboxSuspended, conditions: {Suspended: False}, for: 25s}
  - expect: {conditions: {Suspended: True}, cel: "size(pods) == 0"}
  - do: resume
  - expect: {conditions: {Ready: True, Suspended: False}}
---
apiVersion: podsim/v1
kind: Scenario
name: a-lost-response-and-a-crash-make-no-second-pod
steps:
  - api: {verb: create, resource: pods, fault: lostResponse}
  - controller: {action: crash, after: {verb: create, resource: services}}
  - create: {spec: {service: true}}
  - expect: {conditions: {Ready: True}, cel: "size(allPods) == 1", for: 1m}
---
apiVersion: podsim/v1
kind: Scenario
name: a-dead-node-is-left-behind
nodes: 2
steps:
  - create: {}
  - expect: {conditions: {Ready: True}}
  - node: {action: delete, of: Pod}
  - expect: {conditions: {Ready: True}, cel: "size(allPods) == 2", within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: expiry-deletes-the-sandbox
steps:
  - create: {spec: {shutdownPolicy: Delete}}
  - expect: {conditions: {Ready: True}}
  - do: expire
  - expect: {absent: true}
