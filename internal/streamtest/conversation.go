package streamtest

// dbScript is in every conversation, and otherScripts follow it in those that have [Everywhere].
const dbScript = `pods:
  - containers:
      db:
        runs: [{logs: "one\ntwo\nthree\nno end"}]
        answers:
          - {exec: "ready*", stdout: "up\n", stderr: "slow\n"}
          - {exec: broken, exit: 3, stderr: "no\n"}
          - {exec: once, times: 1, stdout: first}
          - {exec: once, stdout: again}
          - {exec: sleep, takes: 1h}
          - {http: {port: 8008, path: /status}, body: primary}
          - {http: {port: 80}, status: 503, body: low}
`

const otherScripts = `
      shell: {runs: [{logs: "first\n", exit: 1}, {logs: "second\n"}]}
      job: {runs: [{logs: "all\ndone", exit: 0}]}
      stuck: {pull: {error: notFound}}
`

const pod = "apply: {apiVersion: v1, kind: Pod, "

// StartDB makes the pod db, and waits until it runs.
const StartDB Conversation = pod + `metadata: {name: db}, spec: {restartPolicy: Never, ` +
	`containers: [{name: db, image: "podsim.test/app:1"}]}}
	expect: {object: Pod/db, phase: Running, within: 4m}
`

// startShell makes the pod two, and waits until its container shell has started again. Its other container never starts.
const startShell Conversation = pod + `metadata: {name: two}, spec: {containers: ` +
	`[{name: shell, image: "podsim.test/app:1"}, {name: stuck, image: "podsim.test/none:1"}]}}
	expect: {object: Pod/two, within: 4m, cel: "object.status.containerStatuses[0].restartCount == 1 && ` +
	`has(object.status.containerStatuses[0].state.running)"}
`

// Everywhere holds on every backend.
const Everywhere = pod + `metadata: {name: job}, spec: {restartPolicy: Never, containers: [{name: job, image: "podsim.test/app:1"}]}}
	` + pod + `metadata: {name: unbound}, spec: {schedulerName: none, containers: [{name: job, image: "podsim.test/app:1"}]}}
	` + StartDB + startShell + `expect: {object: Pod/job, phase: Succeeded, within: 4m}
	` + commands + logs + connections + faults + endings

// Unscripted is what the timeline says after [Everywhere].
var Unscripted = []string{
	`container db needs the answer {exec: "ls /data", exit: 0}`,
	`container db needs the answer {http: {port: 8008, method: GET, path: "/other"}, status: 200}`,
}

const commands = `
	> spdy db/exec?command=ready&command=now & websocket db/exec?command=ready & fallback db/exec?command=ready
	< up\n|slow\n & up\n|slow\n & up\n|slow\n
	> spdy db/exec?command=broken & websocket db/exec?command=broken & channels db/exec?command=broken
	< |no\n<exit 3> & |no\n<exit 3> & |no\n<exit 3>
	> spdy db/exec?command=once
	< first|
	> spdy db/exec?command=once
	< again|
	> spdy db/exec?command=broken&tty=true & websocket db/exec?command=broken&tty=true
	< no\r\n|<exit 3> & no\r\n|<exit 3>
	> spdy two/exec?container=shell&command=cat some input & websocket two/exec?container=shell&command=cat&command=a+b more
	< SOME INPUT|["cat"] & MORE|["cat" "a b"]<exit 1>
	> spdy db/exec?command=ls&command=/data
	< |<Internal error occurred: error executing command in container: *podsim has no answer for this command*>
	> spdy nobody/exec?command=ready
	< |<unable to upgrade connection: pods "nobody" not found>
	> websocket db/exec?command=ready&container=other
	< |<unable to upgrade streaming request: container other is not valid for pod db>
	> spdy two/exec?command=ready
	< |<unable to upgrade connection: a container name must be specified for pod two, choose one of: [shell stuck]>
	> spdy unbound/exec?command=ready
	< |<unable to upgrade connection: pod unbound does not have a host assigned>
	> spdy two/exec?command=ready&container=stuck
	< |<unable to upgrade connection: container not found ("stuck")>
	> spdy job/exec?command=ready & spdy job/attach
	< |<unable to upgrade connection: container not found ("job")> & |<unable to upgrade connection: container job not found in pod job_*>
	> websocket job/exec?command=ready
	< |<Internal error occurred: unable to upgrade connection: container not found ("job")>` + onceKubeletsTakeWebSockets +
	`|<unable to upgrade streaming request: websocket: bad handshake (500 Internal Server Error): container not found ("job")>
`

const logs = `
	> logs db/log & logs db/log?tailLines=1 & logs db/log?limitBytes=5 & logs db/log?tailLines=0 & logs db/log?sinceSeconds=3600
	< one\ntwo\nthree\n & three\n & one\nt &  & one\ntwo\nthree\n
	> logs db/log?timestamps=true&tailLines=2
	< 20*-*T*:*.*Z two\n20*Z three\n
	> logs db/log?sinceTime=2100-01-01T00:00:00Z & logs db/log?follow=true&limitBytes=3 & logs unbound/log & logs job/log?follow=true
	< & one &  & all\ndone
	> logs two/log?container=shell & logs two/log?container=shell&previous=true
	< second\n & first\n
	> logs db/log?previous=true
	< <400: previous terminated container "db" in pod "db" not found>
	> logs two/log?container=stuck
	< <400: container "stuck" in pod "two" is waiting to start: *pull*>
	> logs nobody/log & logs db/log?tailLines=-1
	< <404: pods "nobody" not found> & <422: PodLogOptions "db" is invalid: tailLines: *>
`

const connections = `
	> http db :8008/status & http db :80/ & http two :9000/path
	< 200 primary & 503 low & 200 two/path
	> spdy db/portforward :8008/status & websocket db/portforward :80/ & spdy two/portforward :9000/path
	< 200 primary & 503 low & 200 two/path
	> channels db/portforward :8008/status
	< 8008 HTTP/1.0 200 OK*primary
	> http db :8008/other
	< <*>
	> spdy job/portforward :8008/status
	< <unable to upgrade connection: pod not found ("job_*")>
`

const faults = `
	api: {resource: pods/exec, times: 2}
	> spdy db/exec?command=ready & websocket db/exec?command=ready
	< |<unable to upgrade connection: Internal error occurred: injected by podsim> & |<*injected by podsim>
	api: {resource: pods/exec}
	> fallback db/exec?command=ready
	< up\n|slow\n
	api: {resource: pods/exec, fault: lostResponse, times: 2}
	> spdy db/exec?command=ready & websocket db/exec?command=ready
	< |<error sending request: *> & |<*>
	api: {resource: pods/log}
	> logs db/log
	< <500: Internal error occurred: injected by podsim>
	answer: {exec: "ready*", times: 1}
	> spdy db/exec?command=ready
	< |injected by podsim\n<exit 1>
	answer: {exec: "ready*", times: 1, fault: refused}
	> websocket db/exec?command=ready
	< |<*could not be started (injected by podsim)*>
	answer: {exec: "ready*", times: 1, fault: reset}
	> spdy db/exec?command=ready
	< |<*was reset (injected by podsim)*>
	answer: {exec: "ready*", times: 1, fault: hang}
	> spdy db/exec?command=ready&patience=3s
	< |<context deadline exceeded>
	answer: {port: 8008, times: 2}
	> http db :8008/status & spdy db/portforward :8008/status
	< 500 injected by podsim\n & 500 injected by podsim\n
	> spdy db/exec?command=ready & http db :8008/status
	< up\n|slow\n & 200 primary
`

const endings = `
	> logs db/log?follow=true&tailLines=1 & spdy db/exec?command=sleep & websocket db/exec?command=sleep & spdy db/attach
	wait: 3s
	exit: {pod: Pod/db, code: 0}
	< three\nno end & |<exit 137> & |<exit 137> & |
`

// ThroughALocalPort follows [StartDB]. It needs a socket, which the test's process cannot have on a virtual clock.
const ThroughALocalPort Conversation = `
	> spdy db/portforward?listen :8008/status & websocket db/portforward?listen :80/
	< 200 primary, 200 primary, 200 primary & 503 low, 503 low, 503 low
`
