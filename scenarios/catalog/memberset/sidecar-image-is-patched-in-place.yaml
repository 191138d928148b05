apiVersion: podsim/v1
kind: Scenario
description: A core sidecar that is being updated is not a core container meanwhile, so its exit is no termination.
target: memberset
steps:
  - create: {spec: {groups: [{name: db, count: 1, stateful: true, coreContainers: [agent], sidecars: [{name: agent, image: 'podsim.test/agent:1'}]}]}}
  - expect: {phase: Ready}
  - patch: {merge: {spec: {groups: [{name: db, count: 1, stateful: true, coreContainers: [agent], sidecars: [{name: agent, image: 'podsim.test/agent:2'}]}]}}}
  - expect: {object: Pod, match: {status: {containerStatuses: [{name: agent, restartCount: 1, ready: true}]}}}
  - expect: {phase: Ready, cel: "size(allPods) == 1 && size(object.status.members[0].recentTerminations) == 0", for: 3s}
