apiVersion: podsim/v1
kind: Scenario
name: deployment-counts-terminating-pods
description: From 1.35 the status has them.
kubernetes: "1.37"
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: x}
      spec:
        replicas: 1
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {availableReplicas: 1, terminatingReplicas: 0}}}
  - patch: {merge: {spec: {replicas: 0}}}
  - expect: {match: {status: {terminatingReplicas: 1}}}
  - expect: {match: {status: {terminatingReplicas: 0}}}
---
apiVersion: podsim/v1
kind: Scenario
name: job-starts-afresh-after-suspension
description: From 1.36 a suspended Job has no start time, so its deadline counts from the resumption.
kubernetes: "1.37"
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        activeDeadlineSeconds: 8
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {status: {active: 1}}}
  - patch: {merge: {spec: {suspend: true}}}
  - expect: {conditions: {Suspended: True}, match: {status: {startTime: null}}}
  - wait: 9s
  - patch: {merge: {spec: {suspend: false}}}
  - expect: {object: {kind: Pod, nth: 2}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-updates-several-at-once
description: From 1.37 maxUnavailable counts.
kubernetes: "1.37"
pods:
  - images: {bad: {pull: {error: notFound}}}
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 3
        podManagementPolicy: Parallel
        updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {readyReplicas: 3}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "bad"}]}}}}}
  - expect: {match: {status: {updatedReplicas: 2, readyReplicas: 1}}, for: 3s}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app"}]}}}}}
  - expect: {match: {status: {observedGeneration: 3, readyReplicas: 3}}}
---
apiVersion: podsim/v1
kind: Scenario
name: statefulset-completes-on-delete
description: From 1.37 an OnDelete set whose pods are all new has the new revision as its current one.
kubernetes: "1.37"
steps:
  - apply:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: x}
      spec:
        replicas: 1
        updateStrategy: {type: OnDelete}
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {containers: [{name: app, image: app}]}}
  - expect: {match: {status: {readyReplicas: 1}}}
  - patch: {merge: {spec: {template: {spec: {containers: [{name: app, image: "app:2"}]}}}}}
  - expect: {match: {status: {observedGeneration: 2}}}
  - delete: {object: Pod/x-0}
  - expect: {cel: "object.status.currentRevision == object.status.updateRevision"}
