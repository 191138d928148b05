apiVersion: podsim/v1
kind: Scenario
description: A pod ends and is removed before the controller has put its end on record. The workspace still stops.
steps:
  - create: {spec: {type: ImageBuild}}
  - evict: {by: kubelet, outcome: succeeded}
  - delete: {object: Pod}
  - patch: {object: Pod, merge: {metadata: {finalizers: null}}}
  - do: {action: maintenance}
