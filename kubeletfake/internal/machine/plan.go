package machine

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// plan is what one sync is to do, in this order.
type plan struct {
	// removeAll is all that a sync does while the whole pod restarts in place.
	removeAll  bool
	stopPod    bool
	stop       []stopOrder
	newSandbox bool
	resize     []string
	start      []*corev1.Container
}

func (p plan) acts() bool {
	return p.removeAll || p.stopPod || p.newSandbox || len(p.stop)+len(p.resize)+len(p.start) > 0
}

// stopOrder is a running container to stop, and why.
type stopOrder struct {
	id, why string
	// probe is the one that failed, if any: it may have a grace period of its own.
	probe *corev1.Probe
}

func (a *agent) plan(seen snapshot) plan {
	if isTrue(a.status, corev1.AllContainersRestarting) && a.mayRestartAll() {
		return plan{removeAll: true}
	}
	if !seen.sandboxUp {
		return a.planSandbox(seen)
	}
	p := a.planContainers(seen)
	if !p.stopPod {
		p.start = append(newEphemeral(a.pod, seen), p.start...)
	}
	return p
}

// newEphemeral returns the ephemeral containers that have never been started. None is started twice.
func newEphemeral(pod *corev1.Pod, seen snapshot) (specs []*corev1.Container) {
	for spec, r := range allContainersOf(pod) {
		if r == ephemeralContainer && seen.latest(spec.Name) == nil {
			specs = append(specs, spec)
		}
	}
	return specs
}

func (a *agent) planContainers(seen snapshot) plan {
	var p plan
	if !a.planInit(&p, seen) {
		return p
	}
	sidecarsToStart, kept := len(p.start), 0
	for i := range a.pod.Spec.Containers {
		spec := &a.pod.Spec.Containers[i]
		switch c := seen.latest(spec.Name); {
		case c == nil || c.exited:
			if a.shouldStart(spec, c) {
				p.start = append(p.start, spec)
			}
		case a.planRunning(&p, spec, c, mainContainer):
			kept++
		}
	}
	if kept == 0 && len(p.start) == sidecarsToStart {
		return plan{stopPod: true}
	}
	return p
}

// planSandbox begins the pod anew, unless its restart policy says that it is over. A container's own Never or Always counts for nothing.
func (a *agent) planSandbox(seen snapshot) plan {
	p := plan{stopPod: seen.sandbox > 0}
	if restartPolicy(a.pod) == corev1.RestartPolicyNever && len(seen.containers) > 0 {
		return p
	}
	for i := range a.pod.Spec.Containers {
		spec := &a.pod.Spec.Containers[i]
		c := seen.latest(spec.Name)
		if succeeded := c != nil && c.exited && c.exitCode == 0; !succeeded || a.policyOf(spec) != corev1.RestartPolicyOnFailure {
			p.start = append(p.start, spec)
		}
	}
	p.newSandbox = len(p.start) > 0
	if p.newSandbox && len(a.pod.Spec.InitContainers) > 0 {
		p.start = []*corev1.Container{&a.pod.Spec.InitContainers[0]}
	}
	return p
}

// planInit keeps sidecars going and starts the next init container. It reports whether all are through.
func (a *agent) planInit(p *plan, seen snapshot) bool {
	inits := a.pod.Spec.InitContainers
	// reached is the furthest init container that was ever started in this sandbox. Only a main
	// container that still runs proves that all are through: one that has crashed waits for the last sidecar.
	reached := len(inits)
	if !mainRuns(a.pod, seen) {
		for reached--; reached >= 0 && seen.latest(inits[reached].Name) == nil; {
			reached--
		}
	}
	next := reached < 0 || reached == len(inits)
	for i := range min(reached+1, len(inits)) {
		if spec := &inits[i]; IsSidecar(spec) {
			next = a.planSidecar(p, spec, seen.latest(spec.Name)) && i == reached || next
		} else if i == reached {
			next = a.planPlainInit(p, spec, seen.latest(spec.Name))
		}
	}
	if next && reached+1 < len(inits) {
		p.start = append(p.start, &inits[reached+1])
		return false
	}
	return next
}

// planSidecar reports whether the sidecar has started.
func (a *agent) planSidecar(p *plan, spec *corev1.Container, c *container) bool {
	if c == nil || c.exited {
		p.start = append(p.start, spec)
		return false
	}
	startup := a.probeResult(c.name, script.Startup, c.id)
	started := spec.StartupProbe == nil || startup == passed
	if started || startup == failed {
		a.planRunning(p, spec, c, sidecarContainer)
	}
	return started
}

// planPlainInit reports whether the init container has succeeded.
func (a *agent) planPlainInit(p *plan, spec *corev1.Container, c *container) bool {
	switch {
	case !c.exited:
	case c.exitCode == 0 && c.reason != reasonOOMKilled:
		return true
	case !a.shouldStart(spec, c) && (a.Release.Has(release.RestartRules) || restartPolicy(a.pod) == corev1.RestartPolicyNever):
		*p = plan{stopPod: true}
	default:
		p.start = append(p.start, spec)
	}
	return false
}

// planRunning reports whether a running container is left to run.
func (a *agent) planRunning(p *plan, spec *corev1.Container, c *container, r containerKind) bool {
	order := stopOrder{id: c.id}
	restart := r == sidecarContainer || a.policyOf(spec) != corev1.RestartPolicyNever
	switch {
	case c.image != spec.Image:
		order.why, restart = "definition changed", true
	case a.probeResult(c.name, script.Liveness, c.id) == failed:
		order.why, order.probe = "failed liveness probe", spec.LivenessProbe
	case a.probeResult(c.name, script.Startup, c.id) == failed:
		order.why, order.probe = "failed startup probe", spec.StartupProbe
	case resizeNeedsRestart(spec, c.resources, a.granted(spec)):
		order.why, restart = "resize requires restart", true
	default:
		if !sameResources(c.resources, a.granted(spec)) {
			p.resize = append(p.resize, c.id)
		}
		return true
	}
	if r == sidecarContainer {
		order.why = "Init container " + spec.Name + " " + order.why
	} else {
		order.why = "Container " + spec.Name + " " + order.why
		if restart {
			order.why += ", will be restarted"
		}
	}
	p.stop = append(p.stop, order)
	if restart {
		p.start = append(p.start, spec)
	}
	return false
}

// mainStarted reports whether any main container was started in the present sandbox.
func mainStarted(pod *corev1.Pod, seen snapshot) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(spec corev1.Container) bool {
		c := seen.latest(spec.Name)
		return c != nil && c.sandbox == seen.sandbox && seen.sandboxUp
	})
}

func mainRuns(pod *corev1.Pod, seen snapshot) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(spec corev1.Container) bool {
		c := seen.latest(spec.Name)
		return c != nil && !c.exited
	})
}

// inTurn does step for each item, one after the other, and then done.
func inTurn[T any](items []T, step func(item T, next func()), done func()) {
	if len(items) == 0 {
		done()
		return
	}
	step(items[0], func() { inTurn(items[1:], step, done) })
}

func (a *agent) carryOut(p plan, seen snapshot, done func(ok bool)) {
	if p.removeAll {
		a.removeAll(seen, func() {
			a.pending = true
			done(true)
		})
		return
	}
	start := func() {
		a.applyResize(p.resize)
		a.startAll(p.start, seen, done)
	}
	afterStops := start
	if p.newSandbox {
		afterStops = func() { a.replaceSandbox(start, func() { done(false) }) }
		if seen.sandbox > 0 {
			a.event("", corev1.EventTypeNormal, "SandboxChanged", "Pod sandbox changed, it will be killed and re-created.")
		}
	}
	if p.stopPod {
		a.stopPod(seen, gracePeriod(a.pod), afterStops)
		return
	}
	inTurn(p.stop, a.stopOne, afterStops)
}
