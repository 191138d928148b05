apiVersion: podsim/v1
kind: Scenario
description: Steps that finish while the kubelet is down have finished, though it would have evicted their pod.
target: taskrun
steps:
  - create: {}
  - expect: {object: Pod, match: {metadata: {annotations: {podsim.test/ready: "true"}}}}
  - wait: 1s
  - node: down
  - evict: {by: kubelet}
  - wait: 30s
  - node: reboot
  - expect: {phase: Succeeded}
