apiVersion: podsim/v1
kind: Scenario
name: unschedulable-taint
description: >-
  The only node starts with the taint example.com/dedicated:NoSchedule; once started, app runs until stopped
  and exits 0 on SIGTERM. Outside actions: at 6.0 s taint removed.
steps:
  - patch: {object: Node/node-1, merge: {spec: {taints: [{key: example.com/dedicated, effect: NoSchedule}]}}}
  - apply: {file: pod.yaml}
  - wait: 6s
  - patch: {object: Node/node-1, merge: {spec: {taints: null}}}
  - wait: 8s
