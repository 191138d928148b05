apiVersion: podsim/v1
kind: Scenario
description: A new image reaches every member, with never more than one of them down.
target: memberset
steps:
  - create: {}
  - expect: {phase: Ready}
  - patch: {merge: {spec: {image: "podsim.test/database:2"}}}
  - expect:
      phase: Ready
      cel: >-
        size(allPods) == 6 && pods.all(p, p.spec.containers[0].image == 'podsim.test/database:2') &&
        object.status.members.all(m, size(m.recentTerminations) == 0)
      within: 2m
  - never:
      cel: >-
        size(object.status.members.filter(m, m.initialized && !m.conditions.exists(c, c.type == 'Ready' && c.status == 'True'))) > 1
