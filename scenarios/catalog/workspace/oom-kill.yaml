apiVersion: podsim/v1
kind: Scenario
description: An OOM kill is reported as such, and the content is still backed up.
target: workspace
steps:
  - create: {}
  - expect: {phase: Running}
  - oomKill: {}
  - expect:
      phase: Stopped
      conditions: {Failed: True, BackupComplete: True}
      cel: object.status.conditions.exists(c, c.type == 'Failed' && c.message.contains('OOMKilled'))
