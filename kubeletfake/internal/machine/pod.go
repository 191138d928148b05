package machine

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/script"
)

// Config is what a Pod is given for life.
type Config struct {
	Node   *Node
	Script Script
	// Reject is a reason for which to refuse the pod, even if it fits the node.
	Reject, RejectMessage string
	// Sandbox, if set, says how the making of a sandbox fails.
	Sandbox *script.Setup
	// Rand makes container IDs and, with Vary, picks timings and rare outcomes.
	Rand *rand.Rand
	Vary bool
	// Fast makes the node's own latencies a hundred times shorter.
	Fast bool
	// Release decides what differs between kubelets.
	Release release.Release
}

// Pod is one pod on one node. It is not safe for concurrent use.
type Pod struct {
	Config
	now    time.Time
	timers []*timer

	// api is the newest version seen. It is shared, and never written to.
	api     *corev1.Pod
	removed bool
	// allocated is what the node has granted each container, and claim what that adds up to.
	allocated map[string]corev1.ResourceRequirements
	claim     *claim

	runtime     runtime
	runtimeDown bool
	// overLimit is set once the pod uses more storage than it may.
	overLimit *ending
	// unmodelled says why a real kubelet might treat the pod otherwise, until the driver takes it.
	unmodelled string
	// agent is nil while the kubelet is down.
	agent *agent
}

// NewPod returns a pod whose kubelet has not started. It takes over whatever the status says is running.
func NewPod(now time.Time, api *corev1.Pod, c Config) *Pod {
	p := &Pod{Config: c, now: now, api: api}
	p.adopt()
	return p
}

// API returns the newest version of the pod that was seen.
func (p *Pod) API() *corev1.Pod { return p.api }

// Update takes a newer version of the pod.
func (p *Pod) Update(now time.Time, api *corev1.Pod) {
	p.setClock(now)
	old := p.api
	p.api = api
	if isTerminal(api.Status.Phase) {
		p.release()
	}
	if a := p.agent; a != nil {
		if edited(old, api) {
			a.after(p.latency(admitTakes), a.podEdited)
		} else if gatesChanged(old, api) || isTerminal(api.Status.Phase) && !isTerminal(old.Status.Phase) {
			a.after(p.latency(admitTakes), a.podChanged)
		}
		a.watchDrift()
	}
}

// Share takes another copy of the newest version, and lets go of those that it can stand in for.
func (p *Pod) Share(api *corev1.Pod) {
	if a := p.agent; a != nil {
		if a.stored == &p.api.Status {
			a.stored = &api.Status
		}
		if !a.busy && !edited(a.pod, api) {
			a.pod = api
		}
	}
	p.api = api
}

// Remove says that the pod is gone from the API. What still runs of it is then stopped.
func (p *Pod) Remove(now time.Time) {
	p.setClock(now)
	p.removed = true
	p.release()
	if a := p.agent; a != nil {
		a.after(0, a.podChanged)
		a.watchDrift()
	}
}

// Over reports whether the pod is gone, and nothing is left to do for it.
func (p *Pod) Over() bool {
	return p.removed && len(p.timers) == 0 && !slices.ContainsFunc(p.runtime.processes, (*process).running)
}

// StartKubelet starts the kubelet with empty memory. It turns to the pod after the delay.
func (p *Pod) StartKubelet(now time.Time, delay time.Duration) {
	p.StopKubelet(now)
	p.agent = newAgent(p)
	p.agent.after(p.scaled(delay)+p.latency(admitTakes), p.agent.begin)
}

// StopKubelet stops the kubelet in the middle of whatever it does. Containers go on.
func (p *Pod) StopKubelet(now time.Time) {
	p.setClock(now)
	p.agent = nil
	p.timers = slices.DeleteFunc(p.timers, func(t *timer) bool { return t.ofAgent })
	for _, proc := range p.runtime.processes {
		proc.onExit = nil
	}
}

// PowerOff stops the kubelet, and ends all that runs without a trace of how.
func (p *Pod) PowerOff(now time.Time) {
	p.StopKubelet(now)
	for _, proc := range p.runtime.processes {
		if proc.running() {
			p.finish(proc, powerOffCode, "Unknown", p.terminationMessage(proc, powerOffCode, ""))
		}
	}
	p.runtime.sandboxUp, p.runtime.mounted = false, false
}

// SetRuntimeDown says whether the container runtime is out of reach. The kubelet waits for it.
func (p *Pod) SetRuntimeDown(now time.Time, down bool) {
	p.setClock(now)
	if p.runtimeDown && !down && p.Release.Has(release.Containerd2) {
		p.loseExits()
	}
	p.runtimeDown = down
}

// edited reports whether a change, outside the status, is one that a kubelet reacts to.
func edited(old, pod *corev1.Pod) bool {
	return !old.DeletionTimestamp.Equal(pod.DeletionTimestamp) || specChanged(old, pod) ||
		!maps.Equal(old.Labels, pod.Labels) || !maps.Equal(old.Annotations, pod.Annotations)
}

func gatesChanged(old, pod *corev1.Pod) bool {
	return unmetGates(old, old.Status.Conditions) != unmetGates(pod, pod.Status.Conditions)
}
