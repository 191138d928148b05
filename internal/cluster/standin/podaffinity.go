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
	wanted   []map[domain]bool          // for each affinity term, where it is met
	avoided  map[domain][]*scheduledPod // pods that this one must avoid
	avoiding map[domain][]*scheduledPod // pods that must avoid this one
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

// anyTermMatches goes by the pod's labels alone.
func anyTermMatches(terms []corev1.PodAffinityTerm, pod *corev1.Pod) bool {
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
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

// wantedDomains counts only the pods that match all of the terms.
func (s *scheduler) wantedDomains(pod *corev1.Pod) []map[domain]bool {
	terms := affinityTerms(pod)
	if len(terms) == 0 {
		return nil
	}
	wanted, tests := make([]map[domain]bool, len(terms)), make([]func(*corev1.Pod) bool, len(terms))
	for i, term := range terms {
		wanted[i], tests[i] = map[domain]bool{}, s.termSelects(pod, term)
	}
	matchesAll := func(other *corev1.Pod) bool {
		return !slices.ContainsFunc(tests, func(selects func(*corev1.Pod) bool) bool { return !selects(other) })
	}
	met := false
	admit := func(h *host) {
		for i, term := range terms {
			if d, ok := h.domain(term.TopologyKey); ok {
				wanted[i][d], met = true, true
			}
		}
	}
	for _, t := range s.placed {
		if matchesAll(t.pod) {
			admit(t.host)
		}
	}
	if !met && matchesAll(pod) { // The first of a group that wants to be together may go to any node that has the labels.
		for _, h := range s.ring {
			admit(h)
		}
	}
	return wanted
}

func (s *scheduler) neighbourhoodOf(pod *corev1.Pod) neighbourhood {
	n := neighbourhood{avoided: map[domain][]*scheduledPod{}, avoiding: map[domain][]*scheduledPod{}}
	n.wanted = s.wantedDomains(pod)
	for _, term := range antiAffinityTerms(pod) {
		selects := s.termSelects(pod, term)
		for _, t := range s.placed {
			if d, ok := t.host.domain(term.TopologyKey); ok && selects(t.pod) {
				n.avoided[d] = append(n.avoided[d], t)
			}
		}
	}
	for _, t := range s.affine {
		for _, term := range antiAffinityTerms(t.pod) {
			if d, ok := t.host.domain(term.TopologyKey); ok && s.termSelects(t.pod, term)(pod) {
				n.avoiding[d] = append(n.avoiding[d], t)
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
	if inAny(h, n.avoided, anyPresent) {
		return curable("node(s) didn't match pod anti-affinity rules")
	}
	if inAny(h, n.avoiding, anyPresent) {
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
