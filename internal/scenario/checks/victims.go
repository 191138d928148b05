package checks

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/kubeletfake"
)

// A placedPod is a pod as it was created. Its counterpart in a twin has the same place.
type placedPod struct {
	pod   *corev1.Pod
	place string
}

func (h *history) place(pod *corev1.Pod) placedPod {
	place := mask{}.apply(cmp.Or(pod.GenerateName, pod.Name))
	for _, owner := range h.world.Owners(pod.UID) {
		if l := h.life(owner); l != nil {
			return placedPod{pod, l.name + " " + place}
		}
	}
	return placedPod{pod, place}
}

// victims returns the places of the pods that a step struck, or that a script picked by their turn.
// A fault on the controller can change the order in which pods are made, and so which these are.
func (s *snapshot) victims(scripts []kubeletfake.PodScript) (places []string) {
	matcher := kubeletfake.NewMatcher(scripts)
	for _, p := range s.pods {
		if matcher.Next(p.pod).Match.Nth > 0 || slices.Contains(s.struck, p.pod.UID) {
			places = append(places, p.place)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}
