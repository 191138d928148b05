apiVersion: podsim/v1
kind: Scenario
name: ephemeral-image-not-found
description: >-
  At 6 s an ephemeral container is added, whose image the registry lacks.
pods:
  - containers:
      debug: {pull: {error: notFound}}
steps:
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {subresource: ephemeralcontainers, strategic: {spec: {ephemeralContainers: [{name: debug, image: "127.0.0.1:5000/debug:1"}]}}}
  - wait: 40s
