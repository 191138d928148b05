apiVersion: podsim/v1
kind: Scenario
description: A killed step leaves the next waiting for ever, so the run fails at once and the rest is stopped.
target: taskrun
steps:
  - create: {}
  - expect: {phase: Running}
  - oomKill: {container: step-build}
  - expect: {phase: Failed, cel: "object.status.conditions[0].message.contains('OOMKilled')", within: 10s}
  - expect: {cel: "object.status.steps.all(s, has(s.terminated) && s.terminated.exitCode != 0)"}
