apiVersion: podsim/v1
kind: Scenario
description: Exits that are too far apart to count as quick end the pod once it is in CrashLoopBackOff.
target: memberset
options: {crashWindow: 2s}
pods:
  - match: {nth: 1}
    containers: {server: {runs: [{after: 4s, exit: 1}]}}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, restartPolicy: Always}]}}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Terminated, status: "True", message: Container server is in CrashLoopBackOff}]}]}}, within: 90s}
  - expect: {phase: Ready, cel: size(allPods) == 2}
