apiVersion: podsim/v1
kind: Scenario
name: daemonset-replaces-its-pod
description: A pod is pinned to its node, tolerates trouble there, and is replaced on an update and when it fails.
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {desiredNumberScheduled: 1, currentNumberScheduled: 1, updatedNumberScheduled: 1, numberReady: 1, numberAvailable: 1}}}
  - expect:
      object: Pod
      match:
        metadata: {labels: {pod-template-generation: "1"}}
        spec:
          affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, values: [node-1]}]}]}}}
          tolerations: [{key: node.kubernetes.io/unreachable, tolerationSeconds: null}, {key: node.kubernetes.io/unschedulable}]
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {object: {kind: Pod, nth: 2}}
  - expect: {object: {kind: Pod, nth: 1}, cel: "has(object.metadata.deletionTimestamp)", within: 0s}
  - expect: {object: ControllerRevision, match: {revision: 2}}
  - expect: {match: {status: {observedGeneration: 2, updatedNumberScheduled: 1, numberReady: 1}}}
  - evict: {by: kubelet, pod: {kind: Pod, nth: 2}}
  - expect: {object: {kind: Pod, nth: 3}, phase: Running}
  - expect: {object: Event, match: {reason: FailedDaemonPod}}
---
apiVersion: podsim/v1
kind: Scenario
name: daemonset-surges
description: With maxSurge the old pod stays until the new one is ready.
pods:
  - images: {bad: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {numberReady: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "bad"}]}}}}}
  - expect: {object: {kind: Pod, nth: 2}, phase: Pending}
  - expect: {match: {status: {observedGeneration: 2, numberReady: 1, updatedNumberScheduled: null}}, for: 2s}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:3"}]}}}}}
  - expect: {object: {kind: Pod, nth: 1}, absent: true}
  - expect: {object: {kind: Pod, nth: 3}, conditions: {Ready: True}, within: 0s}
---
apiVersion: podsim/v1
kind: Scenario
name: daemonset-waits-for-a-deletion
description: Under OnDelete only a deleted pod is updated.
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        updateStrategy: {type: OnDelete}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {numberReady: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {match: {status: {observedGeneration: 2, numberReady: 1, updatedNumberScheduled: null}}, for: 2s}
  - delete: {object: Pod}
  - expect: {match: {status: {numberReady: 1, updatedNumberScheduled: 1}}}
---
apiVersion: podsim/v1
kind: Scenario
name: daemonset-adopts-its-history
description: A successor takes over the revisions that were orphaned, and goes back to one of them.
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {numberReady: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {match: {status: {observedGeneration: 2, updatedNumberScheduled: 1, numberReady: 1}}}
  - delete: {propagation: orphan}
  - expect: {absent: true}
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: {kind: ControllerRevision, nth: 1}, match: {revision: 3}}
