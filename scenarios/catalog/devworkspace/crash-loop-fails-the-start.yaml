apiVersion: podsim/v1
kind: Scenario
description: CrashLoopBackOff is written as Failing first; then started is turned off, and Failed follows with no pod.
target: devworkspace
pods:
  - containers: {tools: {runs: [{after: 1s, exit: 1, readyAfter: 1h}]}}
steps:
  - create: {}
  - expect: {phase: Failing, match: {spec: {started: true}}, conditions: {FailedStart: True}, within: 90s}
  - expect:
      phases: [Starting, Failing, Failed]
      match: {spec: {started: false}, status: {conditions: [{type: FailedStart, reason: CrashLoopBackOff}]}}
      cel: size(pods) == 0 && object.status.message.contains('CrashLoopBackOff')
  - expect: {object: {kind: Event, name: "a.*"}, match: {reason: FailedStart, type: Warning}}
