# What must hold of a Sandbox, going by the comments of its API. target_test.go adds the controller and its CRD.
apiVersion: podsim/v1
kind: Target
name: sandbox
sample:
  apiVersion: agents.x-k8s.io/v1beta1
  kind: Sandbox
  metadata: {name: a}
  spec:
    podTemplate:
      spec:
        containers:
          - {name: agent, image: example.com/agent:1, readinessProbe: {tcpSocket: {port: 8080}}}
actions:
  suspend: [{patch: {merge: {spec: {operatingMode: Suspended}}}}]
  resume: [{patch: {merge: {spec: {operatingMode: Running}}}}]
  expire: [{patch: {merge: {spec: {shutdownTime: "1999-01-01T00:00:00Z"}}}}]

# A Sandbox has no phase, so the reason of its Ready condition serves as one.
phase: object.status.conditions.filter(c, c.type == 'Ready')[0].reason
settled: [DependenciesReady, DependenciesNotReady, SandboxSuspended, PodTerminating, PodSucceeded, PodFailed, SandboxExpired]
settle: 20m
invariants:
  - name: one-pod
    guarantee: A Sandbox has one pod at most.
    always: size(pods) <= 1
  - name: ready-follows-the-pod
    guarantee: At rest, a running Sandbox is Ready if and only if its pod is.
    eventually: >-
      phase in ['SandboxSuspended', 'SandboxExpired'] || (phase == 'DependenciesReady') == pods.exists(p,
        !has(p.metadata.deletionTimestamp) && p.status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'))
  - name: running-has-a-pod
    guarantee: At rest, a Sandbox that is neither suspended nor expired has a pod, unless it waits to replace a failed one.
    eventually: >-
      object.spec.operatingMode == 'Suspended' || has(object.spec.shutdownTime) || size(pods) == 1 ||
      object.spec.?failedPodPolicy.orValue('') == 'Recreate' && allPods.exists(p, p.status.phase == 'Failed')
  - name: stopped-has-no-pod
    guarantee: At rest, a Sandbox that is suspended or expired has no pod that is not being deleted.
    eventually: >-
      object.spec.operatingMode == 'Running' && !has(object.spec.shutdownTime) || pods.all(p, has(p.metadata.deletionTimestamp))
  - name: addresses-are-the-pods
    guarantee: At rest, a Ready Sandbox gives its pod's address and node.
    eventually: >-
      phase != 'DependenciesReady' ||
      pods.exists(p, p.status.podIP in object.status.podIPs && p.spec.nodeName == object.status.nodeName)
  - name: suspended-means-no-pod
    guarantee: Suspended is True only once the pod has been terminated.
    always: >-
      size(pods) == 0 || !object.?status.?conditions.orValue([]).exists(c,
        c.type == 'Suspended' && c.status == 'True' && c.observedGeneration == object.metadata.generation)
exploration:
  variants:
    - {spec: {service: true}}
    - {spec: {podTemplate: {spec: {restartPolicy: Never}}}}
    - {spec: {failedPodPolicy: Recreate, podTemplate: {spec: {restartPolicy: Never}}}}
    - {spec: {shutdownPolicy: Delete}}
