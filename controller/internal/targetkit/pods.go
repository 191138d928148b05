package targetkit

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

// Pod returns the latest version of a pod, nil if there never was one, and whether it still exists.
func Pod(s *properties.State, uid types.UID) (pod *corev1.Pod, exists bool) {
	object, exists := s.World.Last(uid)
	if object == nil {
		return nil, false
	}
	return object.Pod(), exists
}

// Node returns the node, or nil if there is none of that name.
func Node(s *properties.State, name string) *corev1.Node {
	return trace.As[corev1.Node](s.World.Get(schema.GroupKind{Kind: "Node"}, types.NamespacedName{Name: name}))
}

// EndedBefore reports whether a container had ended by the time its pod was told to stop, which only
// the trace knows exactly. A status has whole seconds, so within one the generation decides.
func EndedBefore(stop time.Time, pod *corev1.Pod, end *corev1.ContainerStateTerminated) bool {
	unaware := pod.DeletionTimestamp != nil && pod.Status.ObservedGeneration < pod.Generation
	return stop.IsZero() || unaware || !end.FinishedAt.IsZero() && end.FinishedAt.Time.Before(stop.Truncate(time.Second))
}
