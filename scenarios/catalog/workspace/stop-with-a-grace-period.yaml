apiVersion: podsim/v1
kind: Scenario
description: The pod is deleted with the requested grace, and being killed at its end is no failure.
target: workspace
options: {backupTakes: 6s}
pods:
  - containers: {workspace: {onTerm: {ignore: true}}}
steps:
  - create: {}
  - expect: {phase: Running}
  - do: {action: stop, grace: 2s}
  - expect: {object: Pod, match: {metadata: {deletionGracePeriodSeconds: 2}}}
  - expect: {object: Pod, phase: Failed}
  - expect: {phase: Stopped, conditions: {BackupComplete: True}}
  - never: {conditions: {Failed: True}}
