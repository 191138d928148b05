apiVersion: podsim/v1
kind: Scenario
name: spread-must-hold
description: The skew counts pods that are not being deleted, over the nodes that the policies take in.
nodes: 2
steps:
  - expect: {object: Node/node-1, cel: "!has(object.spec.taints)"}
  - expect: {object: Node/node-2, cel: "!has(object.spec.taints)"}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: unlabelled}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: other}}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/unlabelled
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: 2 node(s) didn't match pod topology spread constraints (missing required label). no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."}]}}
  - patch: {object: Node/node-1, merge: {metadata: {labels: {zone: a}}}}
  - expect: {object: Pod/unlabelled, match: {spec: {nodeName: node-1}}}
  - patch: {object: Node/node-2, merge: {metadata: {labels: {zone: b}}}}
  - patch: {object: Node/node-2, merge: {spec: {taints: [{key: example.com/off, effect: NoSchedule}]}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: first, labels: {app: web, rev: one}, finalizers: [example.com/hold]}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/first, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: second, labels: {app: web, rev: one}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/second
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: 1 node(s) didn't match pod topology spread constraints, 1 node(s) had untolerated taint(s). no new claims to deallocate, preemption: 0/2 nodes are available: 1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling."}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: by-taints, labels: {app: web}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, nodeTaintsPolicy: Honor}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/by-taints, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: by-affinity, labels: {app: web}}, spec: {nodeSelector: {zone: a}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/by-affinity, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: by-revision, labels: {app: web, rev: two}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [rev]}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/by-revision, match: {spec: {nodeName: node-1}}}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: all-nodes, labels: {app: web}}, spec: {nodeSelector: {zone: a}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, nodeAffinityPolicy: Ignore}], containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: few-zones, labels: {app: web}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, nodeTaintsPolicy: Honor, minDomains: 2}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/all-nodes, conditions: {PodScheduled: False}}
  - expect: {object: Pod/few-zones, conditions: {PodScheduled: False}}
  - delete: {object: Pod/all-nodes}
  - delete: {object: Pod/few-zones}
  - delete: {object: Pod/by-taints}
  - delete: {object: Pod/by-affinity}
  - delete: {object: Pod/by-revision}
  - delete: {object: Pod/first}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: third, labels: {app: web, rev: three}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [rev]}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/third, match: {spec: {nodeName: node-1}}}
  - delete: {object: Pod/third}
  - expect: {object: Pod/second, match: {spec: {nodeName: node-1}}}
---
apiVersion: podsim/v1
kind: Scenario
name: preferences-choose-a-node
description: Each outweighs the liking for an emptier node. A pod that nothing else decides goes to that.
nodes: 2
steps:
  - expect: {object: Node/node-1, cel: "!has(object.spec.taints)"}
  - expect: {object: Node/node-2, cel: "!has(object.spec.taints)"}
  - patch: {object: Node/node-1, merge: {metadata: {labels: {zone: a}}}}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: db, labels: {app: db}}, spec: {nodeName: node-1, containers: [{name: app, image: app, resources: {requests: {cpu: "1"}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, spec: {nodeName: node-2, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/db, phase: Running}
  - expect: {object: Pod/web, phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: plain}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/plain, match: {spec: {nodeName: node-2}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: spread, labels: {app: web}}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/spread, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: near}, spec: {affinity: {podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}}]}}, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/near, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: far}, spec: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}}]}}, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/far, match: {spec: {nodeName: node-2}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: shy}, spec: {nodeName: node-2, affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: loud}}}}]}}, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/shy, phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: loud, labels: {app: loud}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/loud, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: zoned}, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/zoned, match: {spec: {nodeName: node-1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: pinned}, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-2]}]}]}}}, containers: [{name: app, image: app, resources: {requests: {cpu: "64"}}}]}}
  - expect:
      object: Pod/pinned
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) didn't satisfy plugin(s) [NodeAffinity]. no new claims to deallocate, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling."}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: torn}, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}, {key: metadata.name, operator: In, values: [node-2]}]}]}}}, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/torn
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/2 nodes are available: pod affinity terms conflict. not found"}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: affinity-needs-one-pod-for-all-terms
description: Two pods that meet a term each will not do, and the first of a group still needs the label.
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {b: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/a, phase: Running}
  - expect: {object: Pod/b, phase: Running}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: both}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {a: x}}}, {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {b: x}}}]}}, containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: first, labels: {app: first}}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack, labelSelector: {matchLabels: {app: first}}}]}}, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/both
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't match pod affinity rules. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - expect:
      object: Pod/first
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't match pod affinity rules. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - patch: {object: Pod/a, merge: {metadata: {labels: {b: x}}}}
  - expect: {object: Pod/both, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: all-that-a-pod-takes-counts
description: Its own limits, an extended resource, a sidecar's host port and a disk.
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: limited}, spec: {resources: {limits: {cpu: "100"}}, containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: modest}, spec: {resources: {limits: {cpu: "100", memory: 1Gi}}, containers: [{name: app, image: app, resources: {requests: {cpu: "10m"}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: gpu}, spec: {containers: [{name: app, image: app, resources: {limits: {example.com/gpu: "1"}}}]}}
  - expect:
      object: Pod/limited
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - expect:
      object: Pod/gpu
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient example.com/gpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - expect: {object: Pod/modest, conditions: {PodScheduled: True}, match: {spec: {resources: {requests: {cpu: 10m, memory: 1Gi}}}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: proxy}, spec: {volumes: [{name: d, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:d", lun: 0}}], initContainers: [{name: side, image: app, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 8099}]}], containers: [{name: app, image: app}]}}
  - expect: {object: Pod/proxy, match: {spec: {nodeName: node-1}}}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: port}, spec: {containers: [{name: app, image: app, ports: [{containerPort: 80, hostPort: 8099}]}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: disk}, spec: {volumes: [{name: d, iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:d", lun: 0}}], containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/port
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod."}]}}
  - expect:
      object: Pod/disk
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) had no available disk. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption victims found for incoming pod."}]}}
---
apiVersion: podsim/v1
kind: Scenario
name: runtime-class-and-devices
description: A class's overhead and selector count. A pod waits in silence for its ResourceClaim, and then for a device.
steps:
  - apply:
      - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: heavy}, handler: vm, overhead: {podFixed: {cpu: "3"}}}
      - {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: special}, handler: vm, scheduling: {nodeSelector: {vm: "yes"}}}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: named}, spec: {resourceClaims: [{name: gpu, resourceClaimName: gpu}], containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: templated}, spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpus}], containers: [{name: app, image: app}]}}
  - expect: {object: Event, match: {reason: FailedResourceClaimCreation, message: "PodResourceClaim gpu: resource claim template \"gpus\": resourceclaimtemplate.resource.k8s.io \"gpus\" not found"}}
  - expect: {object: Pod/named, cel: "!has(object.spec.nodeName) && !has(object.status.conditions)", for: 1s}
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: heavy}, spec: {runtimeClassName: heavy, containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: special}, spec: {runtimeClassName: special, containers: [{name: app, image: app}]}}
  - expect:
      object: Pod/heavy
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - expect:
      object: Pod/special
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - apply: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: gpu}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
  - expect:
      object: Pod/named
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: request gpu: device class gpu does not exist. no new claims to deallocate, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - apply:
      - {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}
      - {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: gpus}, spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}}
  - expect:
      object: Pod/named
      match: {status: {conditions: [{type: PodScheduled, reason: Unschedulable, message: "0/1 nodes are available: 1 cannot allocate all claims. still not schedulable, preemption: 0/1 nodes are available: 1 Preemption is not helpful for scheduling."}]}}
  - expect: {object: Pod/templated, conditions: {PodScheduled: False}, cel: "object.status.resourceClaimStatuses[0].resourceClaimName == owned.ofKind('ResourceClaim')[0].metadata.name"}
  - expect: {object: {kind: ResourceClaim, name: templated-gpu-*}, match: {metadata: {annotations: {resource.kubernetes.io/pod-claim-name: gpu}}}}
---
apiVersion: podsim/v1
kind: Scenario
name: preemption-spares-a-budget
description: Of two pods that would each make room, the one that no budget protects goes, though it is the older.
steps:
  - apply:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: pressing}, value: 1000}
      - {apiVersion: v1, kind: Pod, metadata: {name: old}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}]}}
  - expect: {object: Pod/old, phase: Running}
  - wait: 1s
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: guarded, labels: {app: guarded}}, spec: {containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1, selector: {matchLabels: {app: guarded}}}}
  - expect: {object: PodDisruptionBudget, match: {status: {currentHealthy: 1}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: pressing}, spec: {priorityClassName: pressing, containers: [{name: app, image: app, resources: {requests: {cpu: "2"}}}]}}
  - expect: {object: Pod/pressing, phase: Running}
  - expect: {object: Pod/old, absent: true}
  - expect: {object: Pod/guarded, conditions: {Ready: True}, cel: "!has(object.metadata.deletionTimestamp)"}
