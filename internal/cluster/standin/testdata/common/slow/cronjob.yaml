apiVersion: podsim/v1
kind: Scenario
name: cronjob-runs-by-the-clock
description: A run starts on the minute, and its success is recorded.
steps:
  - apply:
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: x}
      spec:
        schedule: "* * * * *"
        jobTemplate:
          metadata: {labels: {made: nightly}}
          spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
  - expect: {object: Job, within: 70s}
  - exit: {code: 0}
  - expect: {cel: "has(object.status.lastSuccessfulTime) && !has(object.status.active)"}
  - expect: {object: Event, match: {reason: SawCompletedJob}}
