apiVersion: podsim/v1
kind: Scenario
name: pressure-evicts-in-order-and-spares-critical-pods
pods:
  - {match: {name: hungry}, containers: {app: {uses: {memory: 2Gi}}}}
steps:
  - apply:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
      - {apiVersion: v1, kind: Pod, metadata: {name: critical}, spec: {priorityClassName: system-node-critical, containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: modest}, spec: {containers: [{name: app, image: app, resources: {requests: {memory: 1Gi}}}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: high}, spec: {priorityClassName: high, containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: small}, spec: {containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: hungry}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/critical, conditions: {Ready: True}}
  - expect: {object: Pod/modest, conditions: {Ready: True}}
  - expect: {object: Pod/high, conditions: {Ready: True}}
  - expect: {object: Pod/small, conditions: {Ready: True}}
  - expect: {object: Pod/hungry, conditions: {Ready: True}}
  - node: {action: pressure, outcome: killed}
  - expect: {object: Pod/hungry, phase: Failed, match: {status: {reason: Evicted}}}
  - expect: {object: Pod/small, phase: Running, within: 10ms}
  - expect: {object: Pod/small, phase: Failed, match: {status: {reason: Evicted}}}
  - expect: {object: Pod/high, phase: Running, within: 10ms}
  - expect: {object: Pod/high, phase: Failed, match: {status: {reason: Evicted}}}
  - expect: {object: Pod/modest, phase: Running, within: 10ms}
  - expect: {object: Pod/modest, phase: Failed, match: {status: {reason: Evicted}}}
  - expect: {object: Pod/critical, conditions: {Ready: True}, for: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: the-scheduler-waits-until-every-shortage-is-relieved
steps:
  - node: {action: pressure, resource: disk}
  - node: {action: pressure, resource: pid}
  - expect: {object: Node, match: {spec: {taints: [{key: node.kubernetes.io/disk-pressure}, {key: node.kubernetes.io/pid-pressure}]}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - node: {action: relieve, resource: disk}
  - expect: {object: Node, conditions: {DiskPressure: False, PIDPressure: True}}
  - expect: {conditions: {PodScheduled: False}, for: 1m}
  - node: relieve
  - expect: {conditions: {Ready: True}, for: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: pressure-outlasts-a-kubelet
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - expect: {conditions: {Ready: True}}
  - node: down
  - node: pressure
  - expect: {phase: Running, for: 30s}
  - node: up
  - expect: {phase: Succeeded, conditions: {DisruptionTarget: True}}
---
apiVersion: podsim/v1
kind: Scenario
name: a-shutdown-stops-critical-pods-last
pods:
  - containers: {app: {onTerm: {ignore: true}}}
steps:
  - apply:
      - {apiVersion: v1, kind: Pod, metadata: {name: critical}, spec: {priorityClassName: system-node-critical, containers: [{name: app, image: app}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/critical, conditions: {Ready: True}}
  - expect: {object: Pod/p, conditions: {Ready: True}}
  - node: shutdown
  - expect: {object: Pod/p, phase: Running, for: 19s}
  - expect: {object: Pod/p, phase: Failed, within: 4s}
  - expect: {object: Pod/critical, phase: Running, for: 7s}
  - expect: {object: Pod/critical, phase: Failed, match: {status: {reason: Terminated}}, within: 6s}
  - expect: {object: Node, conditions: {Ready: Unknown}, within: 2m}
---
apiVersion: podsim/v1
kind: Scenario
name: up-during-a-shutdown-waits-for-its-end
pods:
  - containers: {app: {onTerm: {after: 10s, exit: 1}}}
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - expect: {conditions: {Ready: True}}
  - node: shutdown
  - node: up
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: next}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p, phase: Failed, match: {status: {reason: Terminated, containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]}}}
  - expect: {object: Pod/next, conditions: {Ready: True}, for: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: a-pull-works-once-its-secret-is-there
pods:
  - containers: {app: {pull: {secret: login}}}
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {imagePullSecrets: [{name: login}], containers: [{name: app, image: app}]}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: unlisted}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p, cel: "object.status.containerStatuses[0].state.waiting.message.contains('401 Unauthorized')"}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: login}}
  - expect: {object: Pod/p, phase: Running}
  - expect: {object: Pod/unlisted, phase: Pending, for: 10m}
---
apiVersion: podsim/v1
kind: Scenario
name: events-of-a-failing-sandbox-are-combined
pods:
  - sandbox: {error: no addresses}
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - expect: {object: Event, cel: "object.message.startsWith('(combined from similar events): Failed to create pod sandbox') && object.count > 3", within: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: a-host-name-that-is-too-long
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {setHostnameAsFQDN: true, subdomain: the-members-of-a-set-with-a-rather-long-name, containers: [{name: app, image: app}]}}
  - expect: {object: Event, cel: "object.reason == 'FailedCreatePodSandBox' && object.message.contains('is too long (64 characters')"}
  - expect: {phase: Pending, for: 2m}
---
apiVersion: podsim/v1
kind: Scenario
name: a-sub-path-with-an-unset-variable
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: app, env: [{name: A, value: a}], volumeMounts: [{name: v, mountPath: /v, subPathExpr: $(A)/$(B)}]}]}}
  - expect: {match: {status: {containerStatuses: [{name: app, state: {waiting: {reason: CreateContainerConfigError, message: missing value for B}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: steps-strike-an-ephemeral-container-which-never-restarts
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}
  - expect: {conditions: {Ready: True}}
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: tools}]}}}
  - exit: {container: debug, code: 1}
  - expect: {conditions: {Ready: True}, match: {status: {ephemeralContainerStatuses: [{name: debug, state: {terminated: {exitCode: 1}}}]}}, for: 5m}
---
apiVersion: podsim/v1
kind: Scenario
name: a-scripted-rejection-has-the-kubelets-message
pods:
  - {match: {name: p0}, reject: Evicted}
  - {match: {name: p1}, reject: NodeShutdown}
  - {match: {name: p2}, reject: UnexpectedAdmissionError}
  - {match: {name: p3}, reject: TopologyAffinityError}
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p0}, spec: {nodeName: node-1, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p0, match: {status: {message: "Pod was rejected: The node had condition: [DiskPressure]. "}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p1}, spec: {nodeName: node-1, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p1, match: {status: {message: "Pod was rejected: Pod was rejected as the node is shutting down."}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p2}, spec: {nodeName: node-1, containers: [{name: app, image: app, resources: {limits: {a.io/fpga: 1}}}]}}
  - expect: {object: Pod/p2, match: {status: {message: "Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices a.io/fpga, which is unexpected"}}}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p3}, spec: {nodeName: node-1, containers: [{name: app, image: app}]}}
  - expect: {object: Pod/p3, match: {status: {message: "Pod was rejected: Resources cannot be allocated with Topology locality"}}}
