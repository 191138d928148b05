package machine

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/script"
)

// minGrace is what a process gets after SIGTERM, however little of the grace period is left.
const minGrace = 2 * time.Second

// stopPod stops all containers at once, except that each sidecar waits for the main containers and
// for the sidecars after it. Then it stops the sandbox.
func (a *agent) stopPod(seen snapshot, grace time.Duration, done func()) {
	var stopping []*process
	for spec := range allContainersOf(a.pod) {
		if c := seen.latest(spec.Name); c != nil && !c.exited {
			if proc := a.runtime.byID(c.id); proc != nil {
				stopping = append(stopping, proc)
			}
		}
	}
	left := len(stopping) + 1
	stopped := func() {
		if left--; left == 0 {
			a.after(a.latency(sandboxStopTakes), func() {
				a.killSandbox()
				done()
			})
		}
	}
	for i, proc := range stopping {
		a.stop(proc, "", grace, a.goingBefore(proc, stopping[i+1:]), stopped)
	}
	stopped()
}

// goingBefore picks, of the processes later in the spec, those whose end this one waits for.
func (a *agent) goingBefore(proc *process, later []*process) []*process {
	if _, r := specOf(a.pod, proc.name); r != sidecarContainer {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(later), func(other *process) bool {
		_, r := specOf(a.pod, other.name)
		return r == plainInitContainer || r == ephemeralContainer
	})
}

// killSandbox stops the sandbox, with whatever still runs in it.
func (p *Pod) killSandbox() {
	for _, proc := range p.runtime.processes {
		if proc.running() {
			p.exit(proc, script.KilledCode, "")
		}
	}
	p.stopSandbox()
}

func (a *agent) stopOne(order stopOrder, done func()) {
	proc := a.runtime.byID(order.id)
	if proc == nil {
		done()
		return
	}
	grace := gracePeriod(a.pod)
	if order.probe != nil && order.probe.TerminationGracePeriodSeconds != nil {
		grace = seconds(*order.probe.TerminationGracePeriodSeconds)
	}
	a.stop(proc, order.why, grace, nil, done)
}

func (a *agent) awaitExits(procs []*process, then func()) {
	i := slices.IndexFunc(procs, (*process).running)
	if i < 0 {
		then()
		return
	}
	procs[i].onExit = append(procs[i].onExit, func() { a.awaitExits(procs, then) })
}

// stop runs the preStop hook, waits for the processes that go before, and sends the signals.
func (a *agent) stop(proc *process, why string, grace time.Duration, before []*process, done func()) {
	a.event(proc.name, corev1.EventTypeNormal, "Killing", cmp.Or(why, "Stopping container "+proc.name))
	if !proc.running() {
		done()
		return
	}
	graceEnds := a.now.Add(grace)
	a.runPreStop(proc, grace, func() {
		timeout := a.at(graceEnds, func() { a.signal(proc, graceEnds) })
		a.awaitExits(before, func() {
			if a.isSet(timeout) {
				a.cancel(timeout)
				a.signal(proc, graceEnds)
			}
		})
		a.awaitExits([]*process{proc}, done)
	})
}

func (a *agent) runPreStop(proc *process, grace time.Duration, then func()) {
	spec, _ := specOf(a.pod, proc.name)
	if spec.Lifecycle == nil || spec.Lifecycle.PreStop == nil || grace == 0 {
		then()
		return
	}
	timeout := a.after(grace, then)
	a.runHook(proc, spec.Lifecycle.PreStop, proc.script.Container.PreStop, func(hook script.Hook) {
		if hook.Exit != 0 {
			a.event(proc.name, corev1.EventTypeWarning, "FailedPreStopHook", "PreStopHook failed")
		}
		if a.isSet(timeout) {
			a.cancel(timeout)
			then()
		}
	})
}

// signal sends SIGTERM now, and SIGKILL when the grace period ends.
func (a *agent) signal(proc *process, graceEnds time.Time) {
	if !proc.running() {
		return
	}
	p := a.Pod
	if end := a.ending.onTerm(proc.script.OnTerm()); !end.Ignore {
		p.whileRunning(proc, a.now.Add(end.After+a.latency(exitTakes)), func() { p.exit(proc, end.Exit, end.Message) })
	}
	kill := a.after(max(graceEnds.Sub(a.now), minGrace), func() { p.exit(proc, script.KilledCode, "") })
	proc.timers = append(proc.timers, kill)
}
