apiVersion: podsim/v1
kind: Scenario
name: node-reboot-with-init
kubernetes: "1.37"
description: >-
  The init container exits 0 after 2 s on every start; app runs until stopped and exits 0 on SIGTERM. Outside
  actions: at 13.8 s simulated reboot: kubelet, runtime, shims and containers killed and the volatile state of
  the runtime wiped; at 28.8 s runtime and kubelet started.
pods:
  - containers:
      init: {runs: [{after: 2s, exit: 0}]}
steps:
  - apply: {file: ../../cases/node-reboot-with-init/pod.yaml}
  - wait: 14s
  - node: {action: down}
  - wait: 15s
  - node: {action: reboot}
  - wait: 28.2s
