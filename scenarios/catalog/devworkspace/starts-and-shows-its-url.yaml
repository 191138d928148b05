apiVersion: podsim/v1
kind: Scenario
description: A start makes a claim, a Service, a ServiceAccount and a Deployment, and then the status stands still.
target: devworkspace
steps:
  - create: {}
  - expect:
      phases: [Starting, Running]
      cel: >-
        object.status.conditions.map(c, c.type) ==
        ['Started', 'Resolved', 'StorageReady', 'RoutingReady', 'ServiceAccountReady', 'DeploymentReady', 'Ready']
        && object.status.mainUrl.startsWith('http://dw-a.') && object.status.message == object.status.mainUrl
      for: 5s
  - expect: {object: PersistentVolumeClaim/dw-a}
  - expect: {object: Service/dw-a, match: {spec: {ports: [{name: editor, port: 8080}]}}}
  - expect: {object: ServiceAccount/dw-a}
