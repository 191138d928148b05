package verbs

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim/trace"
)

// Kill sends SIGKILL from outside, to a container or to the pod's sandbox.
type Kill struct {
	Container
	Sandbox bool `json:"sandbox,omitempty"`
}

func init() {
	define(verb[Kill]{
		name: "kill", help: "SIGKILL from outside: 137, Error.",
		container: func(k *Kill) *Container { return &k.Container },
		play: func(ctx context.Context, r *Run, k *Kill) error {
			s := strike{at: k.Container, cause: kubeletfake.Kill{Sandbox: k.Sandbox}, fault: trace.Fault{Kind: "kill"}}
			if k.Sandbox {
				s.fault.Kind, s.wholePod, s.shows = "kill/sandbox", true, sandboxChanged
			}
			return r.strike(ctx, s)
		},
		faults: func(*Knowledge) []Fault {
			return []Fault{
				{Name: "kill", Weight: 2, SoakWeight: 30, Aim: AtContainer, Draw: always(Step{Kill: &Kill{}})},
				{Name: "kill/sandbox", Weight: 1, SoakWeight: 10, Aim: AtPod, Draw: always(Step{Kill: &Kill{Sandbox: true}})},
			}
		},
	})
}

func sandboxChanged(before, now *corev1.Pod, _ string) bool {
	const hasSandbox = corev1.PodReadyToStartContainers
	return podfacts.Condition(now, hasSandbox).Status != podfacts.Condition(before, hasSandbox).Status
}
