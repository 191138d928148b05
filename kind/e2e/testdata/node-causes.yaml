apiVersion: podsim/v1
kind: Scenario
name: memory-pressure
description: The kubelet evicts and refuses, also once it has started again, until the node is relieved.
pods:
  - containers: {app: {onTerm: {exit: 143}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - node: {action: pressure, resource: memory}
  - expect:
      phase: Failed
      match: {status: {reason: Evicted, conditions: [{type: DisruptionTarget, reason: TerminationByKubelet}]}}
      cel: "object.status.message.contains('low on resource: memory')"
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: q}, spec: {nodeName: node-1, containers: [{name: app, image: "podsim.test/app:1"}]}}
  - expect: {object: Pod/q, phase: Failed, cel: "object.status.message.contains('MemoryPressure')"}
  - node: up
  - wait: 25s
  - expect: {object: Node/node-1, conditions: {MemoryPressure: True, Ready: True}, for: 5s}
  - node: relieve
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: r}, spec: {nodeName: node-1, containers: [{name: app, image: "podsim.test/app:1"}]}}
  - expect: {object: Pod/r, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: pid-pressure
description: The kubelet evicts.
pods:
  - containers: {app: {onTerm: {exit: 143}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - node: {action: pressure, resource: pid}
  - expect:
      phase: Failed
      match: {status: {reason: Evicted, conditions: [{type: DisruptionTarget, reason: TerminationByKubelet}]}}
      cel: "object.status.message.contains('low on resource: pids')"
---
apiVersion: podsim/v1
kind: Scenario
name: disk-pressure-spares-images
description: A loaded image that nothing uses is still there afterwards.
pods:
  - {match: {name: p}, containers: {app: {runs: [{exit: 0}]}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Succeeded}
  - delete: {}
  - expect: {absent: true}
  - node: {action: pressure, resource: disk}
  - node: relieve
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: q}, spec: {nodeName: node-1, containers: [{name: app, image: "podsim.test/app:1"}]}}
  - expect: {object: Pod/q, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: shutdown
description: The kubelet stops its pods and refuses new ones, and the node comes back.
pods:
  - containers: {app: {onTerm: {after: 8s, exit: 143}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - node: shutdown
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: q}, spec: {nodeName: node-1, containers: [{name: app, image: "podsim.test/app:1"}]}}
  - expect: {object: Pod/q, phase: Failed, match: {status: {reason: NodeShutdown}}}
  - expect:
      object: Pod/p
      phase: Failed
      match: {status: {reason: Terminated, conditions: [{type: DisruptionTarget, reason: TerminationByKubelet}]}}
  - node: up
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: r}, spec: {nodeName: node-1, containers: [{name: app, image: "podsim.test/app:1"}]}}
  - expect: {object: Pod/r, phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: shutdown-for-good
description: The run ends with the node off, which the backend has to put right.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - node: shutdown
  - expect: {phase: Succeeded}
