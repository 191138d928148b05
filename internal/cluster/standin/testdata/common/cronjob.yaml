apiVersion: podsim/v1
kind: Scenario
name: cronjob-makes-up-for-one-run
description: Of the runs that it has missed it starts the last, once it is no longer suspended, and in its own time zone.
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: x}
      spec:
        schedule: "0 0 1 1 *"
        timeZone: Asia/Tokyo
        suspend: true
        successfulJobsHistoryLimit: 0
        jobTemplate:
          metadata: {labels: {made: nightly}}
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
  - patch: {subresource: status, merge: {status: {lastScheduleTime: "1990-06-01T00:00:00Z"}}}
  - expect: {object: Job, absent: true, for: 2s}
  - patch: {merge: {spec: {suspend: false}}}
  - expect:
      object: Job
      match: {metadata: {labels: {made: nightly}}}
      cel: "object.metadata.annotations['batch.kubernetes.io/cronjob-scheduled-timestamp'].endsWith('-01-01T00:00:00+09:00')"
  - expect: {cel: "size(object.status.active) == 1 && string(object.status.lastScheduleTime).endsWith('-12-31T15:00:00Z')"}
  - exit: {code: 0}
  - expect: {object: Job, absent: true}
  - expect: {match: {status: {active: null}}}
  - never: {object: {kind: Job, nth: 2}}
---
apiVersion: podsim/v1
kind: Scenario
name: cronjob-forbids-or-replaces
description: Forbid puts a run off while another is active, and Replace ends that one.
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: x}
      spec:
        schedule: "0 0 1 1 *"
        concurrencyPolicy: Forbid
        jobTemplate:
          metadata: {labels: {made: nightly}}
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
  - patch: {subresource: status, merge: {status: {lastScheduleTime: "1990-06-01T00:00:00Z"}}}
  - expect: {cel: "size(object.status.active) == 1"}
  - patch: {merge: {spec: {schedule: "0 0 1 7 *"}}}
  - patch: {subresource: status, merge: {status: {lastScheduleTime: "1991-06-01T00:00:00Z"}}}
  - expect: {object: Event, match: {reason: JobAlreadyActive}}
  - patch: {merge: {spec: {concurrencyPolicy: Replace}}}
  - expect: {object: {kind: Job, nth: 2}}
  - expect: {object: {kind: Job, nth: 1}, absent: true}
---
apiVersion: podsim/v1
kind: Scenario
name: cronjob-keeps-its-deadline
description: A run that is later than the starting deadline is dropped.
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: x}
      spec:
        schedule: "0 0 29 2 *"
        startingDeadlineSeconds: 10
        jobTemplate:
          metadata: {labels: {made: nightly}}
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
  - patch: {subresource: status, merge: {status: {lastScheduleTime: "1990-06-01T00:00:00Z"}}}
  - expect: {object: Job, absent: true, for: 2s}
  - patch: {merge: {spec: {startingDeadlineSeconds: null}}}
  - expect: {object: Job}
