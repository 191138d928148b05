package machine

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// workerState is how far the pod's worker has come. It only moves forward.
type workerState int

const (
	syncing workerState = iota
	terminating
	terminated
	finished
)

// failure is why a container could not be started.
type failure struct{ reason, message string }

// agent is all that a kubelet remembers of a pod.
type agent struct {
	*Pod
	startedAt time.Time
	begun     bool
	state     workerState
	// rejected is true while a pod that was refused has no worker.
	rejected bool

	seen snapshot
	// unsynced is true if containers were removed since the last sync, which sets none off.
	unsynced    bool
	firstTick   time.Time
	relistTimer *timer
	// relistedAt is the time of the last relist that was asked for, between two ticks.
	relistedAt time.Time

	// pod is the version that the worker set off with, which may be out of date by now.
	pod            *corev1.Pod
	busy, pending  bool
	awaitingRelist func()
	lastSync       time.Time
	resyncTimer    *timer
	deadlineTimer  *timer
	ending         *ending

	mounts       mounts
	failures     map[string]failure
	crashBackOff map[containerImage]backOff
	// backOffEnds is when the first of the crash back-offs ends that this sync has met.
	backOffEnds time.Time
	pullBackOff map[string]backOff
	pullErrors  map[string]string
	pullSecrets Contents
	probers     []*prober
	probing     bool
	restarted   bool
	resize      resize

	reports
	outbox
}

func newAgent(p *Pod) *agent { return &agent{Pod: p, startedAt: p.now, pod: p.api} }

// begin is the kubelet's first sight of the pod.
func (a *agent) begin() {
	a.begun, a.pod = true, a.api
	period := a.scaled(relistPeriod)
	const soonestFraction = 20
	a.firstTick = a.now.Add(a.pick(span{usual: period, least: period / soonestFraction, most: period}))
	a.seen = a.look()
	a.restarted = a.seen.sandbox > 0
	a.pruneDead(changesSince(snapshot{}, a.seen).died)
	switch {
	case isTerminal(a.api.Status.Phase) && a.seen.find(func(c *container) bool { return !c.exited }) == nil:
		a.stopSandbox()
		a.state = terminated
	case a.removed && !a.restarted:
		a.state = finished
	case a.allocated == nil && a.api.DeletionTimestamp == nil && !a.removed:
		a.admit()
	}
	if a.state == syncing {
		a.notModelled(a.unmodelledField())
	}
	a.podChanged()
	if a.restarted {
		a.requestSync()
	}
}

// podEdited gives even a rejected pod a worker, which then accounts for containers that never were.
func (a *agent) podEdited() {
	a.rejected = false
	a.podChanged()
}

func (a *agent) podChanged() {
	if !a.begun {
		return
	}
	a.releaseHeld()
	if a.removed || a.api.DeletionTimestamp != nil || isTerminal(a.api.Status.Phase) {
		a.terminate()
	}
	a.end(a.overLimit)
	a.requestSync()
}

// terminate makes the next sync stop the pod. One under way runs to its end, unless it waits for volumes.
func (a *agent) terminate() {
	if a.state != syncing {
		return
	}
	a.state, a.pending = terminating, true
	a.cancel(a.deadlineTimer)
	a.cancel(a.resyncTimer)
	a.abandonMounts()
}

func (a *agent) requestSync() {
	a.pending = true
	a.takeWork()
}

// takeWork sets the worker off, if it is free. It never acts twice on one snapshot.
func (a *agent) takeWork() {
	if a.busy || !a.pending || a.rejected || a.state == finished {
		return
	}
	a.busy, a.pending, a.pod = true, false, a.api
	work := [...]func(){syncing: a.syncPod, terminating: a.syncTerminating, terminated: a.syncTerminated}[a.state]
	if a.lastSync.IsZero() || a.relistedSince(a.lastSync) {
		work()
		return
	}
	a.awaitingRelist = work
	a.needRelist()
}

// workDone frees the worker.
func (a *agent) workDone(ok bool) {
	a.busy, a.lastSync = false, a.now
	a.cancel(a.resyncTimer)
	if !ok && a.state == syncing {
		a.resyncTimer = a.at(a.tickAfter(a.now.Add(a.retryAfter())), a.requestSync)
	}
	a.needResync()
	a.takeWork()
}

// retryAfter is the pause after a sync that failed. A failure shows only in the next sync's report. So a kubelet that
// sleeps through a short back-off leaves the container terminated all along, and says CrashLoopBackOff just as it restarts it.
func (a *agent) retryAfter() time.Duration {
	if a.backOffEnds.IsZero() || !a.Release.Has(release.SyncAtBackOffEnd) {
		return a.pick(failedSyncPeriod)
	}
	left := min(max(a.backOffEnds.Sub(a.now), ms), resyncPeriod.least)
	return a.pick(span{usual: left + left/4, least: left, most: left + left/2})
}

// needResync schedules the periodic sync. Those that would find nothing are left out.
func (a *agent) needResync() {
	if a.unsynced && a.state == syncing && !a.isSet(a.resyncTimer) {
		a.resyncTimer = a.after(a.pick(resyncPeriod), a.requestSync)
	}
}

// syncPod reports what was seen, and then brings the runtime in line with the spec.
func (a *agent) syncPod() {
	seen := a.seen
	a.unsynced, a.backOffEnds = false, time.Time{}
	a.reviewResize(seen)
	status := a.generateStatus(seen, false)
	a.report(status)
	if isTerminal(status.Phase) {
		a.terminate()
		a.workDone(true)
		return
	}
	a.watchDeadline()
	a.awaitMounts(func(mounted bool) {
		if !mounted {
			a.workDone(false)
			return
		}
		a.addProbers()
		a.readPullSecrets(func() {
			p := a.plan(seen)
			a.carryOut(p, seen, func(ok bool) {
				if ok && p.acts() && a.Release.Has(release.RelistOnDemand) {
					a.relistSoon()
				}
				a.workDone(ok && !a.resize.deferred())
			})
		})
	})
}

// syncTerminating stops the pod. Nothing but probe results is reported until all of it has stopped.
func (a *agent) syncTerminating() {
	status, grace := a.generateStatus(a.seen, false), gracePeriod(a.pod)
	if e := a.ending; e != nil {
		status.Phase, status.Reason, status.Message = corev1.PodFailed, e.reason, e.message
		grace = e.grace
	}
	a.report(status)
	a.removeProbers(func(w *prober) bool { return w.kind != script.Readiness && !w.ofSidecar })
	a.stopPod(a.seen, max(grace, time.Second), func() {
		a.removeProbers(func(*prober) bool { return true })
		if e := a.ending; e != nil && e.outcome == EvictedUnknown {
			a.forget(func(*process) bool { return true })
		}
		a.state, a.pending = terminated, true
		a.release()
		a.report(a.generateStatus(a.look(), true))
		a.workDone(true)
	})
}

// syncTerminated writes the pod's final status, after which it may be deleted.
func (a *agent) syncTerminated() {
	a.report(a.generateStatus(a.seen, true))
	a.after(a.latency(unmountTakes), func() {
		a.report(finalStatus(a.pod, a.status))
		a.state, a.unwritten = finished, true
		a.cancel(a.relistTimer)
		a.workDone(true)
	})
}

func (a *agent) deadline() (time.Time, bool) {
	limit, start := a.pod.Spec.ActiveDeadlineSeconds, a.lastStatus().StartTime
	if limit == nil || start == nil {
		return time.Time{}, false
	}
	return start.Add(seconds(*limit)), true
}

func (a *agent) watchDeadline() {
	a.cancel(a.deadlineTimer)
	if at, ok := a.deadline(); ok && a.state == syncing {
		a.deadlineTimer = a.at(a.tickAfter(at), a.requestSync)
	}
}
