apiVersion: podsim/v1
kind: Scenario
description: A sidecar's end is no termination. The member serves on, and is rotated in its own time.
target: memberset
options: {sidecarTimeout: 8s, interval: 2s}
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, sidecars: [{name: exporter}]}]}}
  - expect: {phase: Ready}
  - exit: {code: 1, container: exporter}
  - expect: {phase: NotReady, match: {status: {members: [{id: db-1, conditions: [{type: Serving, status: "True"}]}]}}, for: 4s}
  - expect: {cel: "object.status.members[0].phase == 'Rotating'"}
  - expect: {phase: Ready, cel: "size(object.status.members[0].recentTerminations) == 0"}
