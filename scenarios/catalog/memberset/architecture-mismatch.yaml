apiVersion: podsim/v1
kind: Scenario
description: An annotation that asks for an architecture which the spec does not allow is reported until it goes.
target: memberset
steps:
  - create: {spec: {architectures: [amd64, arm64], groups: [{name: db, count: 1}]}}
  - expect: {phase: Ready}
  - patch: {object: Pod, merge: {metadata: {annotations: {podsim.test/architecture: s390x}}}}
  - expect: {match: {status: {members: [{id: db-1, conditions: [{type: ArchitectureMismatch, status: "True", reason: NotAllowed}]}]}}}
  - patch: {object: Pod, merge: {metadata: {annotations: {podsim.test/architecture: null}}}}
  - expect: {cel: "!object.status.members[0].conditions.exists(c, c.type == 'ArchitectureMismatch')"}
