package machine

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// startAll starts containers in turn, and keeps the reason of each failure for the next report.
func (a *agent) startAll(specs []*corev1.Container, seen snapshot, done func(ok bool)) {
	ok, pullFailed := true, false
	inTurn(specs, func(spec *corev1.Container, next func()) {
		a.start(spec, seen, func(f *failure) {
			if f == nil {
				delete(a.failures, spec.Name)
			} else {
				ok = false
				pullFailed = pullFailed || f.reason == reasonPullFailed
				put(&a.failures, spec.Name, *f)
			}
			next()
		})
	}, func() {
		if pullFailed && a.Release.Has(release.PullSecretWarningOnFailure) {
			a.warnOfPullSecrets()
		}
		done(ok)
	})
}

func (a *agent) start(spec *corev1.Container, seen snapshot, done func(*failure)) {
	if f := a.crashBackingOff(spec, seen); f != nil {
		done(f)
		return
	}
	a.ensureImage(spec, func(f *failure) {
		if f != nil {
			a.event(spec.Name, corev1.EventTypeWarning, "Failed", "Error: "+f.reason)
			done(f)
			return
		}
		a.checkConfig(spec, func(problem string) {
			if problem != "" {
				a.event(spec.Name, corev1.EventTypeWarning, "Failed", "Error: "+problem)
				done(&failure{"CreateContainerConfigError", problem})
				return
			}
			a.after(a.latency(startTakes), func() { a.run(spec, a.attempt(spec.Name, seen), done) })
		})
	})
}

// crashBackingOff counts from the last exit that was seen before this sync. A container that this
// sync stopped is not among those, which is why probe kills back off irregularly.
func (a *agent) crashBackingOff(spec *corev1.Container, seen snapshot) *failure {
	last := seen.latestExited(spec.Name)
	if last == nil {
		return nil
	}
	key := containerImage{spec.Name, spec.Image}
	b := a.crashBackOff[key]
	if b.forgotten(last.finishedAt) || a.now.Sub(last.finishedAt) >= b.wait {
		put(&a.crashBackOff, key, b.next(last.finishedAt, a.now))
		return nil
	}
	if ends := last.finishedAt.Add(b.wait); a.backOffEnds.IsZero() || ends.Before(a.backOffEnds) {
		a.backOffEnds = ends
	}
	a.event(spec.Name, corev1.EventTypeWarning, "BackOff",
		fmt.Sprintf("Back-off restarting failed container %s in pod %s", spec.Name, podRef(a.pod)))
	return &failure{"CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", b.wait, spec.Name, podRef(a.pod))}
}

// attempt is the restartCount of the next start. With no earlier container in sight it is told from
// the logs, so after a new sandbox only the first init container counts a restart. There a real
// kubelet's count can even fall, which this one's never does.
func (a *agent) attempt(name string, seen snapshot) int32 {
	next := a.runtime.logs[name]
	if last := seen.latest(name); last != nil {
		next = last.attempt + 1
	}
	if reported := statusOf(a.status, name); reported != nil {
		return max(next, reported.RestartCount)
	}
	return next
}

func (a *agent) run(spec *corev1.Container, attempt int32, done func(*failure)) {
	scripted := a.takeRun(a.pod, spec)
	if cause := scripted.Run.CreateError; cause != "" {
		a.event(spec.Name, corev1.EventTypeWarning, "Failed", "Error: "+cause)
		done(&failure{"CreateContainerError", cause})
		return
	}
	if a.sometimes(collectorOdds) {
		a.forget(func(proc *process) bool { return proc.name == spec.Name && proc.exited })
	}
	created, started := "Created container: "+spec.Name, "Started container "+spec.Name
	if a.Release.Has(release.NewEventWords) {
		created, started = "Container created", "Container started"
	}
	a.event(spec.Name, corev1.EventTypeNormal, "Created", created)
	proc := a.launch(spec, attempt, scripted)
	if proc.exited {
		a.event(spec.Name, corev1.EventTypeWarning, "Failed", "Error: "+proc.message)
		done(&failure{"RunContainerError", proc.message})
		return
	}
	a.event(spec.Name, corev1.EventTypeNormal, "Started", started)
	if spec.Lifecycle == nil || spec.Lifecycle.PostStart == nil {
		done(nil)
		return
	}
	handler := spec.Lifecycle.PostStart
	a.runHook(proc, handler, proc.script.Container.PostStart, func(hook script.Hook) {
		if hook.Exit == 0 {
			done(nil)
			return
		}
		const reason = "FailedPostStartHook"
		a.event(spec.Name, corev1.EventTypeWarning, reason, "PostStartHook failed")
		a.stopOne(stopOrder{id: proc.id, why: reason}, func() {
			done(&failure{"PostStartHookError", a.hookMessage(spec, handler, hook)})
		})
	})
}
