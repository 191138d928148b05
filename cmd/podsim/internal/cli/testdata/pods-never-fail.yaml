apiVersion: podsim/v1
kind: Target
sample: {apiVersion: v1, kind: Pod, metadata: {name: p}}
invariants:
  - {name: never-fails, guarantee: A pod never fails., always: "phase != 'Failed'"}
