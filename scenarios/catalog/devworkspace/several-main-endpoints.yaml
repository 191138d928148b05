apiVersion: podsim/v1
kind: Scenario
description: Of several main endpoints the first by name wins, with a warning.
target: devworkspace
steps:
  - create: {spec: {endpoints: [{name: web, port: 3000, main: true}, {name: ide, port: 3100, path: "/ide?folder=src", main: true}]}}
  - expect:
      phase: Running
      conditions: {Warning: True}
      cel: object.status.mainUrl.endsWith(':3100/ide?folder=src') && object.status.message == '[warning] ' + object.status.mainUrl
