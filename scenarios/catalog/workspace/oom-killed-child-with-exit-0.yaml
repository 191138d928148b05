apiVersion: podsim/v1
kind: Scenario
description: A prebuild whose child was OOM-killed has failed, though it exits 0 and its pod succeeds.
target: workspace
pods:
  - containers: {workspace: {runs: [{after: 4s, oomKill: child, exit: 0}]}}
steps:
  - create: {spec: {type: Prebuild}}
  - expect: {phase: Stopped, match: {status: {conditions: [{type: Failed, reason: OOMKilled}]}}}
