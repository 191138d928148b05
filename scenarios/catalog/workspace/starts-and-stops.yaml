apiVersion: podsim/v1
kind: Scenario
description: A workspace goes through every phase in order, is backed up, and leaves nothing behind.
target: workspace
pods:
  - containers: {workspace: {runs: [{readyAfter: 3s}]}} # or a real kubelet may report running and ready at once
steps:
  - create: {}
  - expect:
      phase: Running
      conditions: {Deployed: True, ContentReady: True, EverReady: True}
      match: {status: {podStarts: 1, url: "https://a.ws.podsim.test", runtime: {podName: ws-a}}}
      cel: size(object.status.ownerToken) == 32 && object.status.runtime.podIP == pods[0].status.podIP
  - do: {action: stop}
  - expect:
      phases: [Pending, Creating, Initializing, Running, Stopping, Stopped]
      conditions: {BackupComplete: True}
  - expect: {absent: true}
  - never: {conditions: {Failed: True}}
