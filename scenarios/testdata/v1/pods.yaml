apiVersion: podsim/v1
kind: Scenario
name: scripts
description: Every part of a pod script.
seed: 3
vary: true
heartbeats: true
without: [deployment]
settle: 10s
pods:
  - {match: {name: "big-*", labels: {size: big}, nth: 1}, reject: OutOfcpu}
  - containers:
      app:
        pull: {error: notFound, times: 1, takes: 1s}
        runs:
          - {startError: no such file}
          - {after: 2s, exit: 1, message: it broke, logs: a line, waitFor: {container: helper}}
          - {after: 2s, oomKill: main}
          - {readyAfter: 5s, startedAfter: 1s, unhealthyAfter: 24h}
        postStart: {takes: 1s, exit: 0, output: hello}
        preStop: {takes: 1s}
        onTerm: {after: 1s, exit: 143, message: stopped}
        runsAsRoot: false
    images: {"*nop*": {runs: [{exit: 0, waitFor: {annotation: go}}], onTerm: {ignore: true}}}
steps:
  - apply:
      apiVersion: v1
      kind: Pod
      metadata: {name: p, annotations: {go: now}}
      spec: {restartPolicy: OnFailure, containers: [{name: app, image: app}, {name: helper, image: nop}]}
  - expect: {match: {status: {containerStatuses: [{name: app, restartCount: 3, ready: true}]}}, within: 10m}
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: big-1, labels: {size: big}}, spec: {containers: [{name: a, image: a}]}}
  - expect: {object: Pod/big-1, phase: Failed, match: {status: {reason: OutOfcpu}}}
