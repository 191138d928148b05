apiVersion: podsim/v1
kind: Scenario
description: The zone comes from the node's label. Its labels go when topology is turned off, and others stay.
target: memberset
steps:
  - create: {spec: {topologyLabel: kubernetes.io/hostname, groups: [{name: db, count: 1}]}}
  - expect: {cel: "object.status.members[0].zone == pods[0].spec.nodeName && pods[0].metadata.labels['podsim.test/zone'] == object.status.members[0].zone"}
  - patch: {object: Pod, merge: {metadata: {labels: {team: storage}}}}
  - patch: {merge: {spec: {topologyLabel: null}}}
  - expect:
      object: Pod
      cel: >-
        object.metadata.labels.team == 'storage' &&
        !('podsim.test/zone' in object.metadata.labels) && !('podsim.test/topology' in object.metadata.labels)
