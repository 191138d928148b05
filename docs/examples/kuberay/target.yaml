apiVersion: podsim/v1
kind: Target
name: raycluster
crds: [source/config/crd/bases]
processes:
  - name: kuberay
    go: github.com/ray-project/kuberay/ray-operator
    args:
      - --enable-leader-election=false
      - --metrics-addr=127.0.0.1:${port.metrics}
      - --health-probe-bind-address=127.0.0.1:${port.health}
    ready: {tcp: health}
nodes: 2
sample:
  apiVersion: ray.io/v1
  kind: RayCluster
  metadata: {name: rc}
  spec:
    rayVersion: 2.46.0
    headGroupSpec:
      template: {spec: {containers: [{name: ray-head, image: rayproject/ray:2.46.0}]}}
    workerGroupSpecs:
      - groupName: w
        replicas: 2
        minReplicas: 0
        maxReplicas: 5
        template: {spec: {containers: [{name: ray-worker, image: rayproject/ray:2.46.0}]}}
pods:
  - match: {labels: {ray.io/node-type: redis-cleanup}}
    containers: {"*": {runs: [{after: 3s, exit: 0}]}}
actions:
  suspend: [{patch: {merge: {spec: {suspend: true}}}}]
  resume: [{patch: {merge: {spec: {suspend: false}}}}]
  # A merge patch replaces the whole list, so each repeats the group.
  scale-up: [{patch: {merge: {spec: {workerGroupSpecs: [{groupName: w, replicas: 3, minReplicas: 0, maxReplicas: 5, template: {spec: {containers: [{name: ray-worker, image: "rayproject/ray:2.46.0"}]}}}]}}}}]
  scale-down: [{patch: {merge: {spec: {workerGroupSpecs: [{groupName: w, replicas: 1, minReplicas: 0, maxReplicas: 5, template: {spec: {containers: [{name: ray-worker, image: "rayproject/ray:2.46.0"}]}}}]}}}}]
phase: object.status.state
settled: [ready, suspended]
settle: 20m # controller-runtime backs off for up to 16m40s
invariants:
  - name: one-head
    guarantee: A RayCluster never has two live head pods.
    always: size(pods.filter(p, p.metadata.labels['ray.io/node-type'] == 'head' && !has(p.metadata.deletionTimestamp))) <= 1
  - name: one-head-at-rest
    guarantee: At rest, a RayCluster that is not suspended has exactly one head pod.
    eventually: object.spec.?suspend.orValue(false) || size(pods.filter(p, p.metadata.labels['ray.io/node-type'] == 'head')) == 1
  - name: workers-match
    guarantee: At rest, a RayCluster that is not suspended has the workers that it asks for.
    eventually: >-
      object.spec.?suspend.orValue(false) || [size(pods.filter(p, p.metadata.labels['ray.io/node-type'] == 'worker' &&
      !has(p.metadata.deletionTimestamp))) - object.spec.workerGroupSpecs[0].replicas].all(extra,
      extra == 0 || extra > 0 && object.spec.?enableInTreeAutoscaling.orValue(false))
  - name: suspended-has-no-pods
    guarantee: At rest, a suspended RayCluster has no pods.
    eventually: "!object.spec.?suspend.orValue(false) || size(pods) == 0"
  - name: suspended-means-deleted
    guarantee: RayClusterSuspended is set when all pods are deleted (API comment).
    always: >-
      !object.spec.?suspend.orValue(false) || !object.?status.?conditions.orValue([]).exists(c, c.type == 'RayClusterSuspended' && c.status == 'True') ||
      pods.all(p, has(p.metadata.deletionTimestamp) || p.metadata.labels['ray.io/node-type'] == 'redis-cleanup')
  - name: not-suspending-and-suspended
    guarantee: Suspending and Suspended are never both True (API comment).
    always: size(object.?status.?conditions.orValue([]).filter(c, c.type.startsWith('RayClusterSuspend') && c.status == 'True')) <= 1
  - name: head-ready-follows-pod
    guarantee: At rest, HeadPodReady says whether the head pod is ready.
    eventually: >-
      object.?status.?conditions.orValue([]).exists(c, c.type == 'HeadPodReady' && c.status == 'True') ==
      pods.exists(p, p.metadata.labels['ray.io/node-type'] == 'head' && p.status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'))
  - name: ready-count
    guarantee: At rest, readyWorkerReplicas counts the ready workers.
    eventually: >-
      object.?status.?readyWorkerReplicas.orValue(0) == size(pods.filter(p, p.metadata.labels['ray.io/node-type'] == 'worker' &&
      p.status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True')))
exploration:
  variants:
    - {spec: {headGroupSpec: {template: {spec: {restartPolicy: Never}}}}}
    - {spec: {gcsFaultToleranceOptions: {redisAddress: "redis:6379"}}}
