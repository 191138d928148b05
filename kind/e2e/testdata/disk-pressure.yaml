apiVersion: podsim/v1
kind: Scenario
name: disk-pressure
description: The kubelet evicts. The run ends with the node still short, which the backend has to put right.
pods:
  - containers: {app: {onTerm: {exit: 143}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {restartPolicy: Never, containers: [{name: app, image: "podsim.test/app:1"}]}
  - expect: {phase: Running}
  - node: {action: pressure, resource: disk}
  - expect:
      phase: Failed
      match: {status: {reason: Evicted, conditions: [{type: DisruptionTarget, reason: TerminationByKubelet}]}}
      cel: "object.status.message.contains('low on resource: ephemeral-storage')"
