package incident

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

const (
	// previousImage stands for one that was swapped away.
	previousImage = "previous-image:1"
	// forever outlasts the scenario.
	forever = 1000 * time.Hour
)

// A container is one that has a status, with its place in the plan's pod.
type container struct {
	corev1.ContainerStatus
	spec   *corev1.Container
	script kubeletfake.ContainerScript
	init   bool
	// first is true of the first init container. hadTurn says that all before it were through, and
	// blocks that none after it has started.
	first, hadTurn, blocks bool
}

func (c *container) sidecar() bool                          { return c.init && isSidecar(c.spec) }
func (c *container) plainInit() bool                        { return c.init && !c.sidecar() }
func (c *container) last() *corev1.ContainerStateTerminated { return c.LastTerminationState.Terminated }

func (c *container) addTo(status *corev1.PodStatus, state corev1.ContainerState, restarts int32) *corev1.ContainerStatus {
	list := &status.ContainerStatuses
	if c.init {
		list = &status.InitContainerStatuses
	}
	*list = append(*list, corev1.ContainerStatus{Name: c.Name, State: state, RestartCount: restarts})
	return &(*list)[len(*list)-1]
}

var running = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}

func (p *planner) containers() (all []*container) {
	statuses, inits := podfacts.Containers(p.incident), len(p.pod.Spec.InitContainers)
	add := func(specs []corev1.Container, init bool) {
		for i := range specs {
			if j := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == specs[i].Name }); j >= 0 {
				all = append(all, &container{ContainerStatus: statuses[j], spec: &specs[i], init: init, first: init && i == 0})
			}
		}
	}
	add(p.pod.Spec.InitContainers, true)
	add(p.pod.Spec.Containers, false)
	for i, c := range all {
		c.blocks = !slices.ContainsFunc(all[i+1:], func(later *container) bool { return !untouched(later.ContainerStatus) })
		c.hadTurn = !slices.ContainsFunc(all[:min(i, inits)], func(earlier *container) bool { return !earlier.through() })
	}
	return all
}

// through reports whether an init container lets the next one start.
func (c *container) through() bool {
	if c.sidecar() {
		return c.State.Running != nil && ptr.Deref(c.Started, true)
	}
	return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
}

// explain scripts a container, and adds it to the statuses that the plan waits for.
func (p *planner) explain(c *container) {
	switch end, last := c.State.Terminated, c.last(); {
	case c.State.Running != nil:
		p.keepRunning(c)
	case vanished(end), end == nil && vanished(last):
		p.vanish(c)
	case byReboot(end):
		p.scriptRuns(c, c.RestartCount, nil, kubeletfake.Run{})
	case end != nil && p.wasStopped(c):
		p.stop(c)
	case end != nil && p.ranOutWhileStopping(end):
		p.oomWhileStopping(c)
	case end != nil:
		p.endByItself(c, end)
	case last != nil && isLoop(c.State.Waiting):
		p.endByItself(c, last)
	default:
		p.keepWaiting(c)
	}
	if p.ending == evictedByPressure {
		p.keepUsage(c)
	}
	p.setScript(c.Name, c.script)
}

func isLoop(waiting *corev1.ContainerStateWaiting) bool {
	return waiting != nil && slices.Contains([]string{"CrashLoopBackOff", "RunContainerError", "PostStartHookError"}, waiting.Reason)
}

func (p *planner) keepRunning(c *container) {
	var run kubeletfake.Run
	started := ptr.Deref(c.Started, true) || c.spec.StartupProbe == nil
	if !c.Ready && (c.spec.ReadinessProbe != nil || !started) {
		run.ReadyAfter = forever
	}
	if run.ReadyAfter > 0 && started && c.spec.StartupProbe != nil {
		run.StartedAfter = new(time.Duration)
	}
	if p.ending != noEnding {
		c.script.OnTerm = &kubeletfake.OnTerm{Ignore: true}
	}
	p.scriptRuns(c, c.RestartCount, c.last(), run)
	if settled := c.addTo(&p.settled, running, c.RestartCount); c.Ready {
		settled.Ready, settled.Started = true, ptr.To(true)
	}
}

// wasStopped reports whether a container ran until the kubelet signalled it.
func (p *planner) wasStopped(c *container) bool {
	end := c.State.Terminated
	switch {
	case !podfacts.Ended(p.incident) || end.Reason != "Error" && end.Reason != "Completed":
		return false
	case c.sidecar():
		return true
	case p.ending == noEnding || p.ending == nodeDeleted || c.plainInit() && !c.blocks:
		return false
	default:
		crashed := c.RestartCount > 0 && !slices.Contains([]int32{0, killedCode, sigtermCode}, end.ExitCode)
		return p.stopped && !crashed
	}
}

func (p *planner) stop(c *container) {
	end := c.State.Terminated
	onTerm := onTermFor(end)
	// An evicted pod loses the containers that end a second before the last.
	hasVanished := func(s corev1.ContainerStatus) bool { return vanished(s.State.Terminated) }
	if p.ending.evicts() && !onTerm.Ignore && slices.ContainsFunc(podfacts.Containers(p.incident), hasVanished) {
		const overASecond = 1500 * time.Millisecond
		onTerm.After = overASecond
	}
	if onTerm != (kubeletfake.OnTerm{}) {
		c.script.OnTerm = &onTerm
	}
	p.scriptRuns(c, c.RestartCount, c.last(), kubeletfake.Run{Message: end.Message})
	c.addTo(&p.settled, running, c.RestartCount)
	if c.sidecar() && p.ending == noEnding {
		c.addTo(&p.beforeFaults, running, c.RestartCount)
	}
}

func (p *planner) ranOutWhileStopping(end *corev1.ContainerStateTerminated) bool {
	graceful := p.ending == deleted || p.ending == evictedByAPI || p.ending == preempted
	return graceful && p.stopped && p.bySteps && podfacts.Ended(p.incident) && end.Reason == reasonOOMKilled
}

func (p *planner) oomWhileStopping(c *container) {
	c.script.OnTerm = &kubeletfake.OnTerm{Ignore: true}
	p.scriptRuns(c, c.RestartCount, c.last(), kubeletfake.Run{})
	c.addTo(&p.settled, running, c.RestartCount)
	p.lateFaults = append(p.lateFaults, scenarios.Step{OOMKill: &scenarios.Container{Name: c.Name}})
}

func onTermFor(end *corev1.ContainerStateTerminated) kubeletfake.OnTerm {
	if end.ExitCode == killedCode {
		return kubeletfake.OnTerm{Ignore: true}
	}
	return kubeletfake.OnTerm{Exit: exitCode(end)}
}

// endByItself is for a container whose newest run is over, whether or not another is due.
func (p *planner) endByItself(c *container, end *corev1.ContainerStateTerminated) {
	earlier, final := c.last(), runEnding(end)
	if earlier == nil && end.ExitCode != 0 {
		earlier = end
	}
	if c.plainInit() && end.ExitCode == 0 && final.OOMKill == "" && final.Message == "" && c.RestartCount == 0 && len(p.rebooted) == 0 {
		c.addTo(&p.settled, c.State, 0) // as it does unscripted
		return
	}
	switch {
	case c.State.Waiting != nil && c.State.Waiting.Reason == "PostStartHookError":
		c.spec.Lifecycle = &corev1.Lifecycle{PostStart: &corev1.LifecycleHandler{Exec: placeholderCommand()}}
		c.script.PostStart, c.script.OnTerm = &kubeletfake.Hook{Exit: 1}, ptr.To(onTermFor(end))
	case p.bySteps && !c.plainInit() && c.RestartCount <= mostListed && final.StartError == "" && final.OOMKill != kubeletfake.OOMChild:
		p.scriptRuns(c, c.RestartCount, earlier, kubeletfake.Run{})
		p.lengthenFirstRun(c)
		p.addFault(c, c.RestartCount, faultFor(c.Name, final))
	default:
		p.scriptRuns(c, c.RestartCount, earlier, final)
	}
	c.addTo(&p.settled, c.State, c.RestartCount)
}

func (p *planner) addFault(c *container, restarts int32, step scenarios.Step) {
	c.addTo(&p.beforeFaults, running, restarts)
	p.faults = append(p.faults, step)
}

func faultFor(name string, run kubeletfake.Run) scenarios.Step {
	at := scenarios.Container{Name: name}
	if run.OOMKill != "" {
		return scenarios.Step{OOMKill: &at}
	}
	return scenarios.Step{Exit: &scenarios.Exit{Container: at, Code: *run.Exit, Message: run.Message}}
}

// vanish is for a container that the kubelet could not find.
func (p *planner) vanish(c *container) {
	restarts, last := c.RestartCount, c.last()
	if vanished(last) { // It was running, and the loss counted as a restart.
		restarts, last = max(0, restarts-1), nil
	}
	switch {
	case c.last() == nil && p.incident.Status.PodIP == "":
		p.withholdVolume(c)
	case c.last() == nil:
		c.script.Pull = &kubeletfake.Pull{Error: kubeletfake.PullNotFound}
		if !p.awaitsPull() {
			c.addTo(&p.settled, waitingFor("ErrImagePull"), 0)
		}
	case p.ending.evicts():
		p.scriptRuns(c, restarts, last, kubeletfake.Run{})
		c.addTo(&p.settled, running, restarts)
	case last == nil:
		p.scriptRuns(c, restarts, last, kubeletfake.Run{})
		p.addFault(c, restarts, scenarios.Step{LoseContainer: &scenarios.Container{Name: c.Name}})
	default:
		p.scriptRuns(c, restarts, last, runEnding(last))
		c.addTo(&p.settled, waitingFor("CrashLoopBackOff"), restarts)
	}
}

// awaitsPull reports whether the ending waits for a failed pull already. Of two containers with one
// image, only the first ever tries.
func (p *planner) awaitsPull() bool {
	return slices.ContainsFunc(p.settled.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return s.State.Waiting != nil && s.State.Waiting.Reason == "ErrImagePull"
	})
}

func waitingFor(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

// swapImage has the container run another image first, which ends as its last state says.
func (p *planner) swapImage(c *container) {
	list := "containers"
	if c.init {
		list = "initContainers"
	}
	p.swaps = append(p.swaps, patchSpec(scenarios.Fields{list: []scenarios.Fields{{"name": c.Name, "image": c.spec.Image}}}))
	c.spec.Image = previousImage
	onTerm := onTermFor(cmp.Or(c.last(), c.State.Terminated, &corev1.ContainerStateTerminated{}))
	p.script.Images = map[string]kubeletfake.ContainerScript{previousImage: {OnTerm: &onTerm}}
	c.addTo(&p.swapped, running, 0)
}
