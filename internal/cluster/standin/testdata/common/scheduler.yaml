apiVersion: podsim/v1
kind: Scenario
name: scheduler-says-why
description: Each filter that turns a pod away is reported in the real words.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: huge}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "64"}}}]}}
  - expect:
      object: Pod/huge
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."
  - expect: {object: Event, match: {reason: FailedScheduling, type: Warning, action: Scheduling, reportingComponent: default-scheduler}, cel: "has(object.eventTime) && !has(object.count)"}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: picky}, spec: {nodeSelector: {disk: ssd}, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/picky
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: unmounted}, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/unmounted
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: persistentvolumeclaim \"missing\" not found. not found"
  - apply: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: missing}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - expect:
      object: Pod/unmounted
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found"
  - expect: {object: Event, match: {reason: FailedBinding, message: no persistent volumes available for this claim and no storage class is set}}
---
apiVersion: podsim/v1
kind: Scenario
name: scheduler-waits-for-gates
description: A gated pod, or another scheduler's, is left alone.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: gated}, spec: {schedulingGates: [{name: example.com/hold}], containers: [{name: app, image: app}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: foreign}, spec: {schedulerName: other, containers: [{name: app, image: app}]}}
  - expect: {cel: "!has(object.spec.nodeName)", for: 2s}
  - patch: {merge: {spec: {schedulingGates: null}}}
  - expect: {phase: Running}
  - expect: {object: Event, match: {reason: Scheduled}, cel: "object.message == 'Successfully assigned ' + object.metadata.namespace + '/gated to node-1'"}
  - never: {object: Pod/foreign, cel: "has(object.spec.nodeName) || has(object.status.conditions)"}
---
apiVersion: podsim/v1
kind: Scenario
name: scheduler-keeps-pods-apart-and-together
description: Required pod affinity and anti-affinity hold, and a pod moves in when the obstacle goes.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: friend}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/friend
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 node(s) didn't match pod affinity rules. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: first, labels: {app: db}}, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/friend, phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: second, labels: {app: db}}, spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/second
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod."
  - delete: {object: Pod/first}
  - expect: {object: Pod/second, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: scheduler-respects-taints-and-cordons
description: A pod waits until a node will have it, and the message counts the nodes for each reason.
nodes: 2
steps:
  - expect: {object: Node/node-1, cel: "!has(object.spec.taints)"}
  - patch: {object: Node/node-1, merge: {spec: {taints: [{key: example.com/gpu, effect: NoSchedule}]}}}
  - node: {action: cordon, name: node-2}
  - expect: {object: Node/node-2, cel: "object.spec.taints.map(t, t.key) == ['node.kubernetes.io/unschedulable']"}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/plain
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/2 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable. no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: tolerant}, spec: {tolerations: [{key: example.com/gpu, operator: Exists}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/tolerant, match: {spec: {nodeName: node-1}}}
  - node: {action: uncordon, name: node-2}
  - expect: {object: Pod/plain, match: {spec: {nodeName: node-2}}}
---
apiVersion: podsim/v1
kind: Scenario
name: scheduler-preempts
description: A pod waits for room unless it outranks what is there. Only as many go as have to.
steps:
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}
  - apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: polite}, value: 500, preemptionPolicy: Never}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: small}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "1"}}}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: large}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "3"}}}]}}
  - expect: {object: Pod/large, phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: peer}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "3"}}}]}}
  - expect:
      object: Pod/peer
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod."
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: polite}, spec: {priorityClassName: polite, containers: [{name: app, image: app, resources: {requests: {cpu: "3"}}}]}}
  - expect:
      object: Pod/polite
      match:
        status:
          conditions:
            - type: PodScheduled
              status: "False"
              reason: Unschedulable
              message: "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: not eligible due to preemptionPolicy=Never."
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: urgent}, spec: {priorityClassName: urgent, containers: [{name: app, image: app, resources: {requests: {cpu: "3"}}}]}}
  - expect: {object: Pod/large, match: {status: {conditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler, message: "default-scheduler: preempting to accommodate a higher priority pod"}]}}}
  - expect: {object: Pod/urgent, match: {status: {nominatedNodeName: node-1}}}
  - expect: {object: Pod/urgent, phase: Running}
  - expect: {object: Pod/polite, phase: Pending}
  - delete: {object: Pod/polite}
  - delete: {object: Pod/urgent}
  - expect: {object: Pod/peer, phase: Running}
  - never: {object: Pod/small, conditions: {DisruptionTarget: True}}
