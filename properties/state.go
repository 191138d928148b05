package properties

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/upkeep"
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

// Owned returns the existing objects that the subject owns, directly or not, oldest first.
// Given kinds, such as "Service" or "Job.batch", it returns only those.
// The EndpointSlices that the control plane keeps for its Services are returned only for that kind.
func (s *State) Owned(kinds ...string) []*trace.Object {
	return ofKinds(s.Object, s.World.Owned(s.Object.Meta().UID), kinds)
}

// AllOwned is [State.Owned] with the latest version of all that the subject has ever owned.
func (s *State) AllOwned(kinds ...string) []*trace.Object {
	return ofKinds(s.Object, s.World.EverOwned(s.Object.Meta().UID), kinds)
}

// withoutSlices leaves out the EndpointSlices that the control plane keeps for an owner's Services, which it never asked for.
func withoutSlices(owner *trace.Object, owned []*trace.Object) []*trace.Object {
	return slices.DeleteFunc(owned, func(o *trace.Object) bool {
		return o.GroupKind().Kind == "EndpointSlice" && upkeep.IsEndpoints(o) && !metav1.IsControlledBy(o.Meta(), owner.Meta())
	})
}

func ofKinds(owner *trace.Object, objects []*trace.Object, kinds []string) []*trace.Object {
	if len(kinds) == 0 {
		return withoutSlices(owner, objects)
	}
	return slices.DeleteFunc(objects, func(o *trace.Object) bool {
		return !slices.ContainsFunc(kinds, func(name string) bool { return expression.IsKind(o.GroupKind(), name) })
	})
}

// PodChange returns one of the subject's pods before and after Entry. Both are nil if
// Entry is about something else, and before is nil for a new pod.
func (s *State) PodChange() (before, after *corev1.Pod) {
	changed := s.Entry.Object
	if changed == nil || changed.Pod() == nil || !slices.Contains(s.World.Owners(changed.Meta().UID), s.Object.Meta().UID) {
		return nil, nil
	}
	return trace.As[corev1.Pod](s.Entry.Previous), changed.Pod()
}

// Settled reports whether Entry is where the run settled, so that all that should eventually hold must.
func (s *State) Settled() bool { return s.Entry.Type == trace.Settled }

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
// with a fresh cache and no failed request. For a deadline use [State.Overdue], which also lets it recover.
func (s *State) Undisturbed() time.Duration {
	if s.judge.impaired {
		return 0
	}
	return s.Entry.At - s.judge.lastDisturbed
}

// NodeDown reports whether the node's kubelet or runtime is stopped, so that
// the statuses of its pods stand still.
func (s *State) NodeDown(name string) bool { return s.judge.nodeDown(name) }
