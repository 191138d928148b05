apiVersion: podsim/v1
kind: Scenario
name: lost-node-is-tainted-and-emptied
description: A silent node turns Unknown, its pods unready, and those that tolerate it least are evicted.
nodes: 2
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: patient}, spec: {nodeName: node-1, containers: [{name: app, image: app}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: hasty}, spec: {nodeName: node-1, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 2}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/hasty, conditions: {Ready: True}}
  - expect: {conditions: {Ready: True}}
  - node: {action: down, name: node-1}
  - expect: {object: Node/node-1, conditions: {Ready: True}, for: 30s}
  - expect: {object: Node/node-1, match: {status: {conditions: [{type: Ready, status: "Unknown", reason: NodeStatusUnknown, message: "Kubelet stopped posting node status."}]}}}
  - expect: {phase: Running, conditions: {Ready: False, ContainersReady: True}}
  - expect: {object: Pod/hasty, match: {status: {conditions: [{type: DisruptionTarget, status: "True", reason: DeletionByTaintManager, message: "Taint manager: deleting due to NoExecute taint"}]}}}
  - expect: {object: Node/node-1, cel: "object.spec.taints.map(t, t.effect + t.key).filter(t, t.endsWith('/unreachable')).size() == 2"}
  - node: {action: up, name: node-1}
  - expect: {object: Node/node-1, cel: "!has(object.spec.taints)"}
  - expect: {object: Event, match: {reason: TaintManagerEviction}, cel: "object.message.startsWith('Cancelling deletion of Pod ') && object.involvedObject.name == 'patient'"}
  - expect: {object: Pod/hasty, absent: true}
  - never: {conditions: {DisruptionTarget: True}}
---
apiVersion: podsim/v1
kind: Scenario
name: no-execute-taint-evicts-at-once
description: A pod that does not tolerate the taint is marked and then deleted.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: app, image: app}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: tolerant}, spec: {tolerations: [{key: example.com/drain, operator: Exists}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/tolerant, phase: Running}
  - patch: {object: Node/node-1, merge: {spec: {taints: [{key: example.com/drain, effect: NoExecute}]}}}
  - expect: {conditions: {DisruptionTarget: True}, cel: "!has(object.metadata.deletionTimestamp)", within: 10s}
  - expect: {absent: true}
  - never: {object: Pod/tolerant, conditions: {DisruptionTarget: True}}
---
apiVersion: podsim/v1
kind: Scenario
name: pod-gc-fails-a-pod-without-a-node
description: After about a minute the pod is failed and removed.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: stranded}, spec: {nodeName: no-such-node, containers: [{name: app, image: app}]}}
  - expect: {phase: Pending, for: 35s}
  - expect:
      phase: Failed
      match: {status: {conditions: [{type: DisruptionTarget, reason: DeletionByPodGC, message: "PodGC: node no longer exists"}]}}
  - expect: {absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: pod-gc-fails-a-deleted-pod-that-never-ran
description: No kubelet would ever end it.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: held, finalizers: [example.com/hold]}, spec: {nodeSelector: {disk: ssd}, containers: [{name: app, image: app}]}}
  - expect: {conditions: {PodScheduled: False}}
  - delete: {}
  - expect: {phase: Failed, match: {status: {observedGeneration: 2}}}
  - never: {conditions: {DisruptionTarget: True}}
