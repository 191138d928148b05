apiVersion: podsim/v1
kind: Scenario
name: job-completes-and-expires
description: Pods run two at a time, each is counted once, and the Job goes after its time to live.
pods:
  - containers: {app: {runs: [{after: 1s, exit: 0}]}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        completions: 3
        parallelism: 2
        ttlSecondsAfterFinished: 3
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {match: {status: {active: 2}}}
  - expect: {match: {status: {conditions: [{type: Complete, status: "True", reason: CompletionsReached, message: "Reached expected number of succeeded pods"}]}}}
  - expect: {conditions: {SuccessCriteriaMet: True}, match: {status: {succeeded: 3, ready: 0, terminating: 0}}, cel: "has(object.status.completionTime) && size(allPods) == 3"}
  - expect: {absent: true}
  - expect: {object: Pod, absent: true}
  - never: {cel: "object.status.active > 2"}
---
apiVersion: podsim/v1
kind: Scenario
name: job-backs-off-and-gives-up
description: A failed pod is replaced after ten seconds, up to the limit.
pods:
  - containers: {app: {runs: [{after: 1s, exit: 1}]}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 1
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect:
      cel: >
        timestamp(allPods[1].metadata.creationTimestamp) -
        timestamp(allPods[0].status.containerStatuses[0].state.terminated.finishedAt) >= duration('10s')
  - expect: {match: {status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, message: "Job has reached the specified backoff limit"}]}}}
  - expect: {conditions: {FailureTarget: True}, match: {status: {failed: 2}}, within: 0s}
  - never: {object: {kind: Pod, nth: 3}}
---
apiVersion: podsim/v1
kind: Scenario
name: job-counts-restarts-in-place
description: Under OnFailure the restarts count against the limit, and the pod is deleted.
pods:
  - containers: {app: {runs: [{after: 1s, exit: 1}, {}]}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 1
        template:
          spec: {restartPolicy: OnFailure, containers: [{name: app, image: app}]}
  - expect: {match: {status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}}}
  - expect: {match: {status: {failed: 1}}, within: 0s}
  - expect: {object: Pod, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: job-follows-its-failure-policy
description: An eviction is ignored, and one exit code ends the Job.
pods:
  - containers: {app: {onTerm: {exit: 143}}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 5
        podFailurePolicy:
          rules:
            - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
            - {action: FailJob, onExitCodes: {operator: In, values: [42]}}
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - evict: {by: api}
  - expect: {object: {kind: Pod, nth: 2}, phase: Running}
  - expect: {cel: "!has(object.status.failed)", within: 0s}
  - exit: {code: 42}
  - expect:
      match: {status: {failed: 1, conditions: [{type: Failed, reason: PodFailurePolicy}]}}
      cel: object.status.conditions[0].message.matches('^Container app for pod .*/work-.* failed with exit code 42 matching FailJob rule at index 1$')
---
apiVersion: podsim/v1
kind: Scenario
name: job-meets-its-deadline
description: Failed waits until the pods have stopped.
pods:
  - containers: {app: {onTerm: {after: 2s, exit: 143}}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        activeDeadlineSeconds: 6
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {conditions: {FailureTarget: True}, match: {status: {terminating: 1}}, cel: "size(object.status.conditions) == 1"}
  - expect: {match: {status: {conditions: [{type: Failed, status: "True", reason: DeadlineExceeded, message: "Job was active longer than specified deadline"}]}}}
  - expect: {match: {status: {failed: 1, terminating: 0}}, within: 0s}
---
apiVersion: podsim/v1
kind: Scenario
name: job-suspends
description: Its pods go without counting as failed, and come back.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        suspend: false
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {match: {status: {ready: 1}}}
  - patch: {merge: {spec: {suspend: true}}}
  - expect: {match: {status: {conditions: [{type: Suspended, status: "True", reason: JobSuspended, message: "Job suspended"}]}}}
  - expect: {object: Pod, absent: true}
  - patch: {merge: {spec: {suspend: false}}}
  - expect: {match: {status: {conditions: [{type: Suspended, status: "False", reason: JobResumed, message: "Job resumed"}]}}}
  - expect: {match: {status: {ready: 1}}}
  - never: {cel: "has(object.status.failed)"}
---
apiVersion: podsim/v1
kind: Scenario
name: job-tracks-indexes
description: Each index has a pod and a back-off limit of its own.
pods:
  - match: {name: "work-3-*"}
    containers: {app: {runs: [{after: 1s, exit: 1}]}}
  - containers: {app: {runs: [{after: 1s, exit: 0}]}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        completionMode: Indexed
        completions: 6
        parallelism: 6
        backoffLimitPerIndex: 0
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {object: {kind: Pod, name: "work-3-*"}, match: {spec: {hostname: work-3}, metadata: {annotations: {batch.kubernetes.io/job-completion-index: "3"}}}}
  - expect: {match: {status: {conditions: [{type: Failed, status: "True", reason: FailedIndexes, message: "Job has failed indexes"}]}}}
  - expect: {match: {status: {completedIndexes: "0-2,4,5", failedIndexes: "3", succeeded: 5, failed: 1}}, within: 0s}
---
apiVersion: podsim/v1
kind: Scenario
name: job-succeeds-by-policy
description: The leader is enough, and the other pod is stopped without counting as failed.
pods:
  - match: {name: "work-0-*"}
    containers: {app: {runs: [{after: 1s, exit: 0}]}}
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        completionMode: Indexed
        completions: 2
        parallelism: 2
        successPolicy: {rules: [{succeededIndexes: "0"}]}
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {match: {status: {conditions: [{type: Complete, status: "True", reason: SuccessPolicy, message: "Matched rules at index 0"}]}}}
  - expect: {object: {kind: Pod, name: "work-1-*"}, absent: true}
  - never: {cel: "has(object.status.failed)"}
---
apiVersion: podsim/v1
kind: Scenario
name: job-lets-go-of-its-pods
description: When the Job goes, so do the finalizers on its pods.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: work}
      spec:
        backoffLimit: 0
        template:
          spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
  - expect: {object: Pod, phase: Running, match: {metadata: {finalizers: [batch.kubernetes.io/job-tracking]}}}
  - delete: {}
  - expect: {object: Pod, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: job-shrinks-its-indexes
description: Pods beyond the lowered completions go, and no others.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        completionMode: Indexed
        completions: 3
        parallelism: 3
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {status: {ready: 3}}}
  - exit: {pod: {kind: Pod, name: "x-2-*"}, code: 0}
  - expect: {match: {status: {completedIndexes: "2", succeeded: 1}}}
  - patch: {merge: {spec: {completions: 1, parallelism: 1}}}
  - expect: {match: {status: {active: 1, terminating: 0, completedIndexes: null, succeeded: null, failed: null}}}
  - never: {object: {kind: Pod, name: "x-0-*"}, cel: "has(object.metadata.deletionTimestamp)"}
---
apiVersion: podsim/v1
kind: Scenario
name: job-holds-a-failed-index
description: With a limit for each index, a failed pod is counted only once it has been replaced.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        completionMode: Indexed
        completions: 1
        backoffLimitPerIndex: 1
        podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [3]}}]}
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {status: {ready: 1}}}
  - exit: {code: 3}
  - expect: {object: {kind: Pod, nth: 1}, phase: Failed, match: {metadata: {finalizers: [batch.kubernetes.io/job-tracking]}}, for: 3s}
  - expect: {object: {kind: Pod, nth: 2}, match: {metadata: {annotations: {batch.kubernetes.io/job-index-failure-count: "0", batch.kubernetes.io/job-index-ignored-failure-count: "1"}}}}
  - expect: {object: {kind: Pod, nth: 1}, match: {metadata: {finalizers: null}}}
---
apiVersion: podsim/v1
kind: Scenario
name: job-counts-suspension-against-its-deadline
description: A Job that is resumed after its first deadline fails at once.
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
  - expect: {conditions: {Suspended: True}}
  - wait: 9s
  - patch: {merge: {spec: {suspend: false}}}
  - expect: {match: {status: {conditions: [{type: Failed, reason: DeadlineExceeded}]}}}
  - never: {object: {kind: Pod, nth: 2}}
---
apiVersion: podsim/v1
kind: Scenario
name: job-counts-what-it-adopts
description: A pod that it adopts gets its finalizer.
steps:
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {phase: Running}
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        manualSelector: true
        selector: {matchLabels: {a: x}}
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {metadata: {finalizers: [batch.kubernetes.io/job-tracking]}}}
  - exit: {pod: p, code: 0}
  - expect: {object: Job/x, match: {status: {succeeded: 1}}}
---
apiVersion: podsim/v1
kind: Scenario
name: job-takes-the-labels-of-its-pods
description: A Job with no labels gets those of its template, the generated ones too.
steps:
  - apply:
      apiVersion: batch/v1
      kind: Job
      metadata: {name: x}
      spec:
        suspend: true
        template: {metadata: {labels: {a: x}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
  - expect: {match: {metadata: {labels: {a: x, job-name: x}}}}
