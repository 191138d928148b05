apiVersion: podsim/v1
kind: Scenario
name: daemonset-follows-the-nodes
description: A NoSchedule taint leaves a pod where it is, and a label or a NoExecute taint does not.
nodes: 2
steps:
  - patch: {object: Node/node-1, merge: {metadata: {labels: {disk: fast}}}}
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {nodeSelector: {disk: fast}, containers: [{name: app, image: app}]}}
  - expect: {match: {status: {desiredNumberScheduled: 1, numberReady: 1}}}
  - node: {action: cordon, name: node-2}
  - patch: {object: Node/node-2, merge: {metadata: {labels: {disk: fast}}}}
  - expect: {match: {status: {desiredNumberScheduled: 2, numberReady: 2}}}
  - patch: {object: Node/node-2, merge: {spec: {taints: [{key: k, effect: NoSchedule}]}}}
  - patch: {merge: {spec: {minReadySeconds: 1}}}
  - expect: {match: {status: {desiredNumberScheduled: 1, numberMisscheduled: 1}}}
  - patch: {object: Node/node-2, merge: {spec: {taints: [{key: k, effect: NoExecute}]}}}
  - expect: {match: {status: {desiredNumberScheduled: 1, numberMisscheduled: 0}}}
  - patch: {object: Node/node-1, merge: {metadata: {labels: {disk: null}}}}
  - expect: {object: Pod, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: daemonset-stops-a-bad-update
description: No more nodes than maxUnavailable lose their pod.
nodes: 3
pods:
  - images: {bad: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        updateStrategy: {rollingUpdate: {maxUnavailable: 50%}}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {numberReady: 3}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "bad"}]}}}}}
  - expect: {match: {status: {updatedNumberScheduled: 2, numberReady: 1, numberUnavailable: 2}}, for: 3s}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app"}]}}}}}
  - expect: {match: {status: {observedGeneration: 3, updatedNumberScheduled: 3, numberReady: 3}}}
  - expect: {object: {kind: ControllerRevision, nth: 1}, match: {revision: 3}}
---
apiVersion: podsim/v1
kind: Scenario
name: daemonset-backs-off
description: Pods that the kubelet refuses are replaced ever more slowly.
pods:
  - reject: OutOfcpu
steps:
  - apply:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: x}
      spec:
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: {kind: Pod, nth: 4}}
  - expect: {object: {kind: Pod, nth: 5}, absent: true, for: 3s} # The waits are 0, 1, 2 and 4 s.
  - expect: {object: {kind: Pod, nth: 5}, within: 3m} # A deletion that is refused doubles the wait too.
