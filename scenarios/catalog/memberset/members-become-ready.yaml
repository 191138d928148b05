apiVersion: podsim/v1
kind: Scenario
description: Each member goes None, Pending, Created, and ends up with its conditions, labels and finalizer.
target: memberset
steps:
  - create: {}
  - expect: {phase: NotReady, cel: "object.status.members.map(m, m.phase) == ['None', 'None', 'None']"}
  - expect: {cel: "object.status.members.all(m, m.phase == 'Pending')"}
  - expect:
      phases: [NotReady, Ready]
      cel: >-
        size(pods) == 3 && object.status.members.all(m, m.phase == 'Created' && m.initialized &&
        pods.exists(p, p.metadata.uid == m.podUID && p.metadata.name == m.podName) &&
        ['Scheduled', 'Active', 'Started', 'Serving', 'Ready', 'Reachable'].all(t, m.conditions.exists(c, c.type == t && c.status == 'True')))
  - expect:
      object: Pod/a-db-2
      match: {metadata: {labels: {podsim.test/scheduled: "true", podsim.test/active: "true"}, finalizers: [podsim.test/member]}}
