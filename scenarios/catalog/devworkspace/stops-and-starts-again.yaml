apiVersion: podsim/v1
kind: Scenario
description: Stopped waits for the pod to go, and conditions that are no longer observed become Unknown.
target: devworkspace
pods:
  - containers: {tools: {onTerm: {after: 4s}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop}
  - expect: {phase: Stopping, match: {status: {message: Stopping}}}
  - expect:
      phase: Stopped
      conditions: {Started: False, DeploymentReady: Unknown, Ready: Unknown}
      cel: >-
        object.status.message == 'Stopped' &&
        object.status.conditions.all(c, c.status != 'Unknown' || (!has(c.reason) && !has(c.message)))
  - never: {phase: Stopped, cel: size(pods) > 0}
  - do: {action: start}
  - expect: {phases: [Starting, Running, Stopping, Stopped, Starting, Running], cel: size(allPods) == 2}
