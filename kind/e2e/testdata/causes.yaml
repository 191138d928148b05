# One scenario for each cause that the stub, the registry or the runtime brings about.
apiVersion: podsim/v1
kind: Scenario
name: exit
description: The process leaves a message and a code.
pods:
  - containers: {app: {runs: [{after: 1s, exit: 3, message: broken}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 3, message: broken}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: logs
description: Its logs stand in for a message.
pods:
  - containers: {app: {runs: [{exit: 1, logs: "printed\n"}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1", terminationMessagePolicy: FallbackToLogsOnError}]}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 1, message: "printed\n"}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: restart
description: Each start takes the next run.
pods:
  - containers: {app: {runs: [{exit: 1}, {exit: 0}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: OnFailure, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Succeeded, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}}}
  - expect: {match: {status: {containerStatuses: [{name: app, restartCount: 1}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: oom-kill
description: The kernel kills a container that has no limit in its spec.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - oomKill: {}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}}}
  - expect: {match: {status: {qosClass: BestEffort}}}
---
apiVersion: podsim/v1
kind: Scenario
name: start-error
description: The command is missing.
pods:
  - containers: {app: {runs: [{startError: no such file}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 128, reason: StartError}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: create-error
description: The runtime cannot create the container.
pods:
  - containers: {app: {runs: [{createError: not a device node}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect:
      phase: Pending
      match: {status: {containerStatuses: [{name: app, restartCount: 0, state: {waiting: {reason: CreateContainerError}}}]}}
      cel: object.status.containerStatuses[0].state.waiting.message.contains('not a device node')
---
apiVersion: podsim/v1
kind: Scenario
name: wait-for-an-exit-code
description: One container goes on after another's exit code, and one goes the other way.
pods:
  - containers:
      a: {runs: [{after: 2s, exit: 3}]}
      b: {runs: [{waitFor: {container: a, exit: 3, otherwise: {exit: 1}}, exit: 0}]}
      c: {runs: [{waitFor: {container: a, exit: 0, otherwise: {exit: 1, message: skipped}}, exit: 0, message: done}]}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec:
        restartPolicy: Never
        containers: [{name: a, image: "podsim.test/app:1"}, {name: b, image: "podsim.test/app:1"}, {name: c, image: "podsim.test/app:1"}]
  - expect:
      phase: Failed
      match:
        status:
          containerStatuses: [{name: b, state: {terminated: {exitCode: 0}}}, {name: c, state: {terminated: {exitCode: 1, message: skipped}}}]
---
apiVersion: podsim/v1
kind: Scenario
name: lost-container
description: The runtime forgets it.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - loseContainer: {}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: ContainerStatusUnknown}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: killed-sandbox
description: The kubelet stops what the sandbox held.
pods:
  - containers: {app: {onTerm: {exit: 143}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - kill: {sandbox: true}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 143}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: sigterm-ignored
description: It is killed when the grace period ends.
pods:
  - containers: {app: {onTerm: {ignore: true}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1", readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 1}}]}
  - expect: {match: {status: {containerStatuses: [{name: app, ready: true}]}}}
  - delete: {grace: 3s}
  - expect: {phase: Failed, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 137}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: probes
description: Probes of any sort answer as told.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1", readinessProbe: {exec: {command: [check]}, periodSeconds: 1}, livenessProbe: {grpc: {port: 9}, periodSeconds: 2}}]}
  - expect: {match: {status: {containerStatuses: [{name: app, ready: true}]}}}
  - probe: {readiness: false}
  - expect: {match: {status: {containerStatuses: [{name: app, ready: false, state: {running: {}}}]}}}
  - probe: {liveness: false}
  - expect: {phase: Succeeded, match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: post-start-hook
description: A hook fails.
pods:
  - containers: {app: {postStart: {exit: 1}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1", lifecycle: {postStart: {exec: {command: [prepare]}}}}]}
  - expect: {object: Event, match: {reason: FailedPostStartHook}}
---
apiVersion: podsim/v1
kind: Scenario
name: refused
description: Nothing listens.
pods:
  - containers: {app: {pull: {error: refused}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {cel: "object.status.containerStatuses[0].state.waiting.message.contains('connection refused')"}
---
apiVersion: podsim/v1
kind: Scenario
name: rejected
description: The kubelet has no room.
pods:
  - reject: OutOfcpu
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Failed, match: {status: {reason: OutOfcpu}}}
---
apiVersion: podsim/v1
kind: Scenario
name: evicted-by-the-kubelet
description: The process fills its disk.
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - evict: {by: kubelet}
  - expect: {phase: Failed, match: {status: {reason: Evicted}}, within: 2m}
---
apiVersion: podsim/v1
kind: Scenario
name: image-swap
description: The script follows the image, whose name stays.
pods:
  - images: {"*nop*": {runs: [{exit: 7}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/nop:1"}]}}
  - expect: {match: {status: {containerStatuses: [{name: app, image: "podsim.test/nop:1", state: {terminated: {exitCode: 7}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: certificate-once
description: The registry's certificate is of an unknown authority.
pods:
  - containers: {app: {pull: {error: certificate, times: 1}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {cel: "object.status.containerStatuses[0].state.waiting.message.contains('x509: certificate signed by unknown authority')"}
  - expect: {phase: Running}
---
apiVersion: podsim/v1
kind: Scenario
name: rate-limited
description: The registry wants fewer requests.
pods:
  - containers: {app: {pull: {error: rateLimited}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {cel: "object.status.containerStatuses[0].state.waiting.message.contains('429 Too Many Requests')"}
---
apiVersion: podsim/v1
kind: Scenario
name: volume-fails-twice
description: The driver relents, and the pod's own spec can be applied again.
pods:
  - volumes: {"da*": {error: the server is away, times: 2}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, volumes: [{name: data, emptyDir: {}}], containers: [{name: app, image: "podsim.test/app:1", volumeMounts: [{name: data, mountPath: /data}]}]}
  - expect: {object: Event, cel: "object.reason == 'FailedMount' && object.message.contains('the server is away')"}
  - expect: {phase: Running}
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, volumes: [{name: data, emptyDir: {}}], containers: [{name: app, image: "podsim.test/app:1", volumeMounts: [{name: data, mountPath: /data}]}]}
---
apiVersion: podsim/v1
kind: Scenario
name: rejected-for-a-sysctl
description: The kubelet does not allow it.
pods:
  - reject: SysctlForbidden
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Failed, match: {status: {reason: SysctlForbidden}}}
---
apiVersion: podsim/v1
kind: Scenario
name: rejected-for-its-os
description: The node does not have it.
pods:
  - reject: PodOSNotSupported
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1", securityContext: {runAsUser: 1}}]}
  - expect: {phase: Failed, match: {status: {reason: PodOSNotSupported}}}
---
apiVersion: podsim/v1
kind: Scenario
name: ephemeral-container
description: It follows a script as any other.
pods:
  - containers: {debug: {runs: [{exit: 3}]}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: "podsim.test/debug:1"}]}}}
  - expect: {match: {status: {ephemeralContainerStatuses: [{name: debug, state: {terminated: {exitCode: 3}}}]}}}
---
apiVersion: podsim/v1
kind: Scenario
name: pull-secret
description: The pull works once the Secret exists.
pods:
  - containers: {app: {pull: {secret: login}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {imagePullSecrets: [{name: login}], containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {cel: "object.status.containerStatuses[0].state.waiting.message.matches('401 Unauthorized|no basic auth credentials')"}
  - apply: {apiVersion: v1, kind: Secret, metadata: {name: login}}
  - expect: {object: Pod/p, phase: Running}
