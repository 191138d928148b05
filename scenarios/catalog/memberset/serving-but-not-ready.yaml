apiVersion: podsim/v1
kind: Scenario
description: With only its core containers ready a member is Serving; with the server unready it is neither.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, sidecars: [{name: exporter, port: 9101}]}]}}
  - expect: {phase: Ready}
  - probe: {container: exporter, readiness: false}
  - expect: {phase: NotReady, match: {status: {members: [{id: db-1, conditions: [{type: Serving, status: "True"}, {type: Ready, status: "False"}]}]}}}
  - probe: {container: server, readiness: false}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: Serving, status: "False"}, {type: Active, status: "True"}]}]}}}
  - never: {cel: size(allPods) > 1}
