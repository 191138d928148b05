package kubeletfake

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// ErrNotRunning is returned by [Kubelet.Inject] when the container is not running, or not yet.
var ErrNotRunning = errors.New("the container is not running")

// ErrNotModelled is wrapped by an error of [Kubelet.Step], for a pod whose fate a real kubelet decides by
// something that this one does not follow. The pod is served as if that were in order.
var ErrNotModelled = errors.New("the fake kubelet cannot tell what becomes of it")

// Cause is something that happens to a running container or its pod: an [Exit], [Kill], [OOMKill],
// [LoseContainer], [Probe] or [Evict].
type Cause interface{ applyTo(machine.Target) error }

// Exit makes the process exit now.
type Exit struct {
	Code int32 `json:"code,omitempty"`
	// Message is what it writes to its termination message file.
	Message string `json:"message,omitempty"`
}

// Kill is a SIGKILL from outside: 137, Error.
type Kill struct {
	// Sandbox kills the pod's sandbox rather than the container.
	Sandbox bool `json:"sandbox,omitempty"`
}

// OOMKill makes the kernel kill the main process: 137, OOMKilled.
type OOMKill struct{}

// LoseContainer makes the runtime forget the container: 137, ContainerStatusUnknown.
type LoseContainer struct{}

// Probe sets what the container's probes answer from now on. A nil field stays as it was.
type Probe struct {
	Readiness *bool `json:"readiness,omitempty"`
	Liveness  *bool `json:"liveness,omitempty"`
	Startup   *bool `json:"startup,omitempty"`
}

// Evict makes the kubelet evict the pod for going over a storage limit.
type Evict struct {
	// Outcome defaults to EvictKilled.
	Outcome EvictOutcome `json:"outcome,omitempty"`
}

// EvictOutcome picks a winner in the race that a real kubelet runs with itself when it evicts a pod.
type EvictOutcome string

// The outcomes of an eviction by the kubelet.
const (
	// EvictKilled is Failed, Evicted, with the container killed: 137, Error.
	EvictKilled EvictOutcome = "killed"
	// EvictUnknown is Failed, Evicted, with the container lost: 137, ContainerStatusUnknown.
	EvictUnknown EvictOutcome = "unknown"
	// EvictSucceeded is Succeeded with no reason: only an Event tells of the eviction.
	EvictSucceeded EvictOutcome = "succeeded"
)

// Values lists the valid values.
func (EvictOutcome) Values() []string {
	return []string{string(EvictKilled), string(EvictUnknown), string(EvictSucceeded)}
}

func (c Exit) applyTo(t machine.Target) error {
	t.Exit(c.Code, c.Message)
	return nil
}

func (c Kill) applyTo(t machine.Target) error {
	if c.Sandbox {
		t.KillSandbox()
	} else {
		t.Kill()
	}
	return nil
}

func (OOMKill) applyTo(t machine.Target) error {
	t.OOMKill()
	return nil
}

func (LoseContainer) applyTo(t machine.Target) error {
	t.Lose()
	return nil
}

func (c Probe) applyTo(t machine.Target) error {
	answer := func(kind script.ProbeKind, ok *bool) {
		if ok != nil {
			t.Answer(kind, *ok)
		}
	}
	answer(script.Startup, c.Startup)
	answer(script.Readiness, c.Readiness)
	answer(script.Liveness, c.Liveness)
	return nil
}

func (c Evict) applyTo(t machine.Target) error {
	outcome, err := cmp.Or(c.Outcome, EvictKilled).forMachine()
	if err == nil {
		t.Evict(outcome)
	}
	return err
}

func (o EvictOutcome) forMachine() (machine.EvictionOutcome, error) {
	switch o {
	case "":
		return machine.EvictedAsScripted, nil
	case EvictKilled:
		return machine.EvictedKilled, nil
	case EvictUnknown:
		return machine.EvictedUnknown, nil
	case EvictSucceeded:
		return machine.EvictedSucceeded, nil
	default:
		return 0, fmt.Errorf("unknown eviction outcome %q: want one of %v", o, o.Values())
	}
}

// NodeAction is something that happens to a node.
type NodeAction string

// What can happen to a node.
const (
	// Reboot ends every container with 255, Unknown, and starts the kubelet afresh.
	Reboot NodeAction = "reboot"
	// Down stops the kubelet. Containers go on.
	Down NodeAction = "down"
	// Shutdown is a graceful one: the kubelet stops its pods within 30 s, and then the node is off until Up or Reboot.
	Shutdown NodeAction = "shutdown"
	// Up starts the kubelet with empty memory, and registers the Node again if it was deleted.
	Up NodeAction = "up"
	// StopRuntime stops the container runtime. Containers go on, unseen.
	StopRuntime NodeAction = "stopRuntime"
	// StartRuntime starts the container runtime again.
	StartRuntime NodeAction = "startRuntime"
)
