package properties

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/sim/trace"
)

// A State is one subject at one point of a trace. It is valid only during the
// call that it is passed to, and nothing that it gives may be modified.
type State struct {
	// Object is the subject's latest version; [trace.As] gives it its Go type.
	Object *trace.Object
	// Exists is false once the subject has been deleted.
	Exists bool
	// Phase is the subject's.
	Phase string
	// Entry is what has just happened. It need not be a change to the subject.
	Entry *trace.Entry
	// World is every object, with Entry applied.
	World *trace.World

	judge *Judge
}

// Previous returns the subject as it was before Entry: the same as Object
// unless Entry changed it, and nil if Entry created it.
func (s *State) Previous() *trace.Object {
	if s.Entry != nil && s.Entry.Object == s.Object {
		return s.Entry.Previous
	}
	return s.Object
}

// Pods returns the existing pods that the subject owns, directly or not, oldest first.
func (s *State) Pods() []*corev1.Pod { return podsOf(s.World.Owned(s.Object.Meta().UID)) }

// AllPods returns the latest version of every pod that the subject has ever owned.
func (s *State) AllPods() []*corev1.Pod { return podsOf(s.World.EverOwned(s.Object.Meta().UID)) }

func podsOf(objects []*trace.Object) []*corev1.Pod {
	var pods []*corev1.Pod
	for _, o := range objects {
		if pod := o.Pod(); pod != nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

// Now returns the cluster's clock at Entry, to compare with timestamps in objects.
func (s *State) Now() time.Time { return s.judge.header.Start.Add(s.Entry.At) }

// Option returns an option that the target was given for this run.
func (s *State) Option(name string) string { return s.judge.header.Options[name] }

// Undisturbed returns for how long, up to Entry, the controller has been running
// with a fresh cache and no failed request. A deadline should count only such time.
func (s *State) Undisturbed() time.Duration {
	if s.judge.impaired {
		return 0
	}
	return s.Entry.At - s.judge.lastDisturbed
}

// NodeDown reports whether the node's kubelet or runtime is stopped, so that
// the statuses of its pods stand still.
func (s *State) NodeDown(name string) bool { return s.judge.nodeDown(name) }
