apiVersion: podsim/v1
kind: Scenario
description: Without a main endpoint there is no URL and no health check.
target: devworkspace
steps:
  - do: {action: health, status: 503}
  - create: {spec: {endpoints: [{name: debugger, port: 5005}]}}
  - expect: {phase: Running, cel: "!has(object.status.mainUrl) && object.status.message == 'The workspace is running'"}
