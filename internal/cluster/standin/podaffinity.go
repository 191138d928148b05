package standin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// domain is the nodes that share one value of a topology label.
type domain struct{ label, value string }

// neighbourhood is where required pod affinity and anti-affinity let a pod go.
type neighbourhood struct {
	wanted  []map[domain]bool          // for each affinity term, where it is met; nil if anywhere will do
	shunned map[domain][]*scheduledPod // pods that this one must avoid
	barred  map[domain][]*scheduledPod // pods that must avoid this one
}

func affinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func antiAffinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// selectorOf compiles a selector that the API server has validated. An invalid one selects nothing.
func selectorOf(s *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// termSelects returns the test that a term of holder's puts other pods to.
func (w *world) termSelects(holder *corev1.Pod, term corev1.PodAffinityTerm) func(*corev1.Pod) bool {
	pods, namespaces := selectorOf(term.LabelSelector), selectorOf(term.NamespaceSelector)
	return func(pod *corev1.Pod) bool {
		if !pods.Matches(labels.Set(pod.Labels)) {
			return false
		}
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			return pod.Namespace == holder.Namespace
		}
		in := get[*corev1.Namespace](w, "", pod.Namespace)
		return slices.Contains(term.Namespaces, pod.Namespace) || (in != nil && namespaces.Matches(labels.Set(in.Labels)))
	}
}

func (t *scheduledPod) attractedBy(pod *corev1.Pod) bool {
	return slices.ContainsFunc(affinityTerms(t.pod), func(term corev1.PodAffinityTerm) bool {
		return selectorOf(term.LabelSelector).Matches(labels.Set(pod.Labels))
	})
}

func (h *host) domain(label string) (domain, bool) {
	if h.node == nil {
		return domain{}, false
	}
	value, ok := h.node.Labels[label]
	return domain{label, value}, ok
}

func (s *scheduler) neighbourhoodOf(pod *corev1.Pod) neighbourhood {
	n := neighbourhood{shunned: map[domain][]*scheduledPod{}, barred: map[domain][]*scheduledPod{}}
	for _, term := range affinityTerms(pod) {
		selects, met := s.termSelects(pod, term), map[domain]bool{}
		for _, t := range s.placed {
			if d, ok := t.host.domain(term.TopologyKey); ok && selects(t.pod) {
				met[d] = true
			}
		}
		// The first of a group that wants to be together may go anywhere.
		if len(met) > 0 || !selects(pod) {
			n.wanted = append(n.wanted, met)
		}
	}
	for _, term := range antiAffinityTerms(pod) {
		selects := s.termSelects(pod, term)
		for _, t := range s.placed {
			if d, ok := t.host.domain(term.TopologyKey); ok && selects(t.pod) {
				n.shunned[d] = append(n.shunned[d], t)
			}
		}
	}
	for _, t := range s.repellers {
		for _, term := range antiAffinityTerms(t.pod) {
			if d, ok := t.host.domain(term.TopologyKey); ok && s.termSelects(t.pod, term)(pod) {
				n.barred[d] = append(n.barred[d], t)
			}
		}
	}
	return n
}

func (n neighbourhood) checkNeighbours(h *host) misfit {
	for _, met := range n.wanted {
		if !inAny(h, met, func(bool) bool { return true }) {
			return incurable("node(s) didn't match pod affinity rules")
		}
	}
	// Preemption takes pods off a host to see what would fit without them.
	present := func(scheduled []*scheduledPod) bool {
		return slices.ContainsFunc(scheduled, func(t *scheduledPod) bool { return t.host.scheduled[t.pod.UID] != nil })
	}
	if inAny(h, n.shunned, present) {
		return curable("node(s) didn't match pod anti-affinity rules")
	}
	if inAny(h, n.barred, present) {
		return curable("node(s) didn't satisfy existing pods anti-affinity rules")
	}
	return misfit{}
}

func inAny[V any](h *host, domains map[domain]V, counts func(V) bool) bool {
	if len(domains) == 0 {
		return false
	}
	for label, value := range h.node.Labels {
		if v, ok := domains[domain{label, value}]; ok && counts(v) {
			return true
		}
	}
	return false
}
