apiVersion: podsim/v1
kind: Scenario
target: rayjob-target.yaml
name: runs-to-its-end
steps:
  - create: {}
  - expect: {match: {status: {jobStatus: RUNNING}}, within: 2m}
  - expect: {phase: Complete, phases: [Initializing, Running, Complete]}
  - expect: {object: RayCluster, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
target: rayjob-target.yaml
name: through-the-api-servers-proxy
options: {proxy: "true"}
steps:
  - create: {}
  - answer: {port: 8265, times: 1}
  - expect: {phase: Complete, within: 3m}
---
apiVersion: podsim/v1
kind: Scenario
target: rayjob-target.yaml
name: dashboard-goes-for-good
description: The job fails once its status has been out of reach for the operator's time-out.
steps:
  - create: {}
  - expect: {match: {status: {jobStatus: RUNNING}}, within: 2m}
  - answer: {container: ray-head, port: 8265, fault: refused}
  - expect: {phase: Running, cel: has(object.status.jobStatusCheckFailureStartTime), for: 25s}
  - expect: {phase: Failed, match: {status: {reason: JobStatusCheckTimeoutExceeded}}}
---
apiVersion: podsim/v1
kind: Scenario
target: rayjob-target.yaml
name: dashboard-hangs-and-returns
steps:
  - create: {}
  - expect: {match: {status: {jobStatus: RUNNING}}, within: 2m}
  - answer: hang
  - expect: {phase: Running, cel: has(object.status.jobStatusCheckFailureStartTime), for: 10s}
  - clear
  - expect: {phase: Complete}
---
apiVersion: podsim/v1
kind: Scenario
target: rayjob-target.yaml
name: head-restarts-and-forgets-the-job
steps:
  - create: {}
  - expect: {match: {status: {jobStatus: RUNNING}}, within: 2m}
  - oomKill: {}
  - expect: {phase: Failed, match: {status: {reason: AppFailed}}, cel: "object.status.message.contains('no longer exists')"}
