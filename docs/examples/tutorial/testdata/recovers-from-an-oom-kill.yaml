apiVersion: podsim/v1
kind: Scenario
steps:
  - create: {}
  - expect: {phase: Ready}
  - oomKill: {}
  - expect: {phases: [Starting, Ready, Starting, Ready]}
