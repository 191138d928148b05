apiVersion: podsim/v1
kind: Scenario
description: A Running workspace is checked again, and gets a whole time-out to recover however long it has run.
target: devworkspace
options: {progressTimeout: 15s, healthInterval: 2s}
steps:
  - create: {}
  - expect: {phase: Running, for: 16s}
  - do: {action: health, status: 500}
  - expect: {phase: Starting, within: 5s, for: 5s}
  - do: {action: health, status: 200}
  - expect: {phases: [Starting, Running, Starting, Running]}
