apiVersion: podsim/v1
kind: Scenario
description: An image build stops without waiting for a backup.
target: workspace
options: {backup: hang}
steps:
  - create: {spec: {type: ImageBuild}}
  - expect: {phase: Running}
  - exit: {code: 0}
  - expect: {phase: Stopped}
  - never: {conditions: {Failed: True}}
