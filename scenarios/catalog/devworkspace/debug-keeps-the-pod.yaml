apiVersion: podsim/v1
kind: Scenario
description: With the debug annotation a failing workspace keeps its pod for one progress time-out, and no longer.
target: devworkspace
options: {progressTimeout: 12s}
steps:
  - create:
      metadata: {annotations: {podsim.test/debug: "true"}}
      spec: {containers: [{name: tools, cpuRequest: "640"}]}
  - expect: {phase: Failing, match: {spec: {started: true}}, cel: size(pods) == 1, for: 8s}
  - expect: {phase: Failed, within: 15s}
