package machine

import (
	"time"

	"github.com/podsim/podsim/internal/script"
)

// State is a pod as it really is, whatever its status says.
type State struct {
	// NodeDown says that its node's kubelet has stopped, and RuntimeDown that the container runtime has.
	NodeDown, RuntimeDown bool
	// IP is its address. It is "" while it has no sandbox.
	IP string
	// Containers are in the order of the spec, init containers first. A pod that no node has has none.
	Containers []ContainerState
}

// ContainerState is one container of a [State].
type ContainerState struct {
	Name string
	// Answers are those of its latest start, or else of its first to come.
	Answers []script.Answer
	// Starts are those that the runtime still has, the latest first.
	Starts []Start
}

// Running returns the start that runs now, if one does.
func (c ContainerState) Running() (Start, bool) {
	if len(c.Starts) == 0 || !c.Starts[0].FinishedAt.IsZero() {
		return Start{}, false
	}
	return c.Starts[0], true
}

// Start is one start of a container.
type Start struct {
	// ID is the container ID in the pod's status.
	ID string
	// FinishedAt is zero while it runs.
	StartedAt, FinishedAt time.Time
	// Logs is what it has printed.
	Logs string
}

// Inspect tells what the runtime has of the pod.
func (p *Pod) Inspect() State {
	var state State
	if p.runtime.sandboxUp {
		state.IP = p.runtime.ip
	}
	for spec := range allContainersOf(p.api) {
		c := ContainerState{Name: spec.Name}
		for _, proc := range p.runtime.processes {
			if proc.name != spec.Name {
				continue
			}
			start := Start{ID: proc.id, StartedAt: proc.startedAt, FinishedAt: proc.finishedAt}
			if proc.script.Run.StartError == "" {
				start.Logs = proc.script.Run.Logs
			}
			if c.Starts = append(c.Starts, start); len(c.Starts) == 1 {
				c.Answers = proc.script.Container.Answers
			}
		}
		if len(c.Starts) == 0 {
			c.Answers = p.Script.For(p.api, spec.Name).Answers
		}
		state.Containers = append(state.Containers, c)
	}
	return state
}
