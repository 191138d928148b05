apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: create-and-delete
steps:
  - create: {}
  - expect: {phase: ready, conditions: {HeadPodReady: True, RayClusterProvisioned: True}, within: 3m}
  - delete: {}
  - expect: {absent: true}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: head-image-pull-fails
pods:
  - match: {labels: {ray.io/node-type: head}}
    containers: {ray-head: {pull: {error: notFound, times: 4}}}
steps:
  - create: {}
  - expect: {conditions: {HeadPodReady: False, RayClusterProvisioned: False}, for: 1m}
  - expect: {phase: ready, cel: "size(allPods) == 3", within: 10m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: head-oom-restarts-in-place
steps:
  - create: {}
  - expect: {phase: ready, within: 3m}
  - oomKill: {pod: {labels: {ray.io/node-type: head}}}
  - expect: {conditions: {HeadPodReady: False}}
  - expect: {conditions: {HeadPodReady: True}, cel: "size(allPods) == 3", within: 3m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: head-137-never-is-replaced
steps:
  - create: {spec: {headGroupSpec: {template: {spec: {restartPolicy: Never}}}}}
  - expect: {phase: ready, within: 3m}
  - kill: {pod: {labels: {ray.io/node-type: head}}}
  - expect: {conditions: {HeadPodReady: False}}
  - expect: {conditions: {HeadPodReady: True}, cel: "size(allPods) == 4", within: 3m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: reboot-255
steps:
  - create: {spec: {headGroupSpec: {template: {spec: {restartPolicy: Never}}}}}
  - expect: {phase: ready, within: 3m}
  - node: {action: reboot, of: {labels: {ray.io/node-type: head}}}
  - expect: {cel: "allPods.exists(p, p.status.containerStatuses.exists(c, c.state.?terminated.?exitCode.orValue(0) == 255))", within: 3m}
  - expect: {conditions: {HeadPodReady: True}, cel: "size(allPods) == 4 && object.status.readyWorkerReplicas == 2", within: 5m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: worker-evicted
steps:
  - create: {}
  - expect: {phase: ready, within: 3m}
  - evict: {pod: {labels: {ray.io/node-type: worker}, nth: 1}, by: kubelet}
  - expect: {cel: "size(allPods) == 4 && size(pods) == 3 && object.status.readyWorkerReplicas == 2", within: 5m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: short-stale-cache
steps:
  - watch: {resource: pods, lag: 20s}
  - create: {}
  - expect: {phase: ready, cel: "size(allPods) == 3", within: 5m}
---
apiVersion: podsim/v1
kind: Scenario
target: target.yaml
name: gcs-ft-deletion-runs-cleanup
steps:
  - create: {spec: {gcsFaultToleranceOptions: {redisAddress: "redis:6379"}}}
  - expect: {phase: ready, within: 3m}
  - delete: {}
  - expect: {object: Job.batch, conditions: {Complete: True}, within: 3m}
  - expect: {absent: true}
