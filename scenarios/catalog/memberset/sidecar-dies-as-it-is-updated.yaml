apiVersion: podsim/v1
kind: Scenario
description: A sidecar dies before the kubelet hears of its new image. Under Never it stays dead, so the pod is made again.
target: memberset
steps:
  - create:
      spec:
        groups:
          - {name: db, count: 1, stateful: true, restartPolicy: Never, sidecars: [{name: agent, image: "podsim.test/agent:1"}]}
  - wait: 5s
  - patch:
      merge:
        spec:
          groups:
            - {name: db, count: 1, stateful: true, restartPolicy: Never, sidecars: [{name: agent, image: "podsim.test/agent:2"}]}
  - kill: {container: agent}
  - expect: {phase: Ready, cel: size(allPods) == 2, within: 20m}
