package standin

import (
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// A spread is one of a pod's topology spread constraints, with the pods that it counts.
type spread struct {
	corev1.TopologySpreadConstraint
	selector labels.Selector
	// inDomain and onHost hold only the nodes that the constraint takes in.
	inDomain map[string]int
	onHost   map[*host]int
	fewest   int
}

func spreadsOf(pod *corev1.Pod, action corev1.UnsatisfiableConstraintAction) []*spread {
	var spreads []*spread
	for _, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != action {
			continue
		}
		alike := labels.Set{}
		for _, label := range c.MatchLabelKeys {
			if value, ok := pod.Labels[label]; ok {
				alike[label] = value
			}
		}
		spreads = append(spreads, &spread{TopologySpreadConstraint: c, selector: narrowed(selectorOf(c.LabelSelector), alike)})
	}
	return spreads
}

func narrowed(selector labels.Selector, by labels.Set) labels.Selector {
	requirements, _ := labels.SelectorFromValidatedSet(by).Requirements()
	return selector.Add(requirements...)
}

// defaultSpreads are what a pod with no constraints has: it keeps away from the other pods of its Services and its owner.
func (w *world) defaultSpreads(pod *corev1.Pod) []*spread {
	selector := labels.NewSelector()
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		switch owner := w.byUID[owner.UID].object.(type) {
		case *appsv1.ReplicaSet:
			selector = selectorOf(owner.Spec.Selector)
		case *appsv1.StatefulSet:
			selector = selectorOf(owner.Spec.Selector)
		case *corev1.ReplicationController:
			selector = narrowed(selector, owner.Spec.Selector)
		}
	}
	for _, o := range w.byName[scope{kindOf((*corev1.Service)(nil)).GroupKind(), pod.Namespace}] {
		if service := o.(*corev1.Service); selects(service, pod) {
			selector = narrowed(selector, service.Spec.Selector)
		}
	}
	if selector.Empty() {
		return nil
	}
	return []*spread{
		{TopologySpreadConstraint: corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelHostname, MaxSkew: 3}, selector: selector},
		{TopologySpreadConstraint: corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5}, selector: selector},
	}
}

// peersOn counts none for an empty selector, and no pod that is being deleted.
func (f *search) peersOn(h *host, c *spread) (n int) {
	for _, t := range h.scheduled {
		if t.pod.Namespace == f.pod.Namespace && t.pod.DeletionTimestamp == nil && !c.selector.Empty() &&
			c.selector.Matches(labels.Set(t.pod.Labels)) {
			n++
		}
	}
	return n
}

func hasEveryLabel(h *host, spreads []*spread) bool {
	return !slices.ContainsFunc(spreads, func(c *spread) bool { return !metav1.HasLabel(h.node.ObjectMeta, c.TopologyKey) })
}

// countPeers fills in a constraint from those of hosts that its policies take in.
func (f *search) countPeers(c *spread, hosts []*host) {
	c.inDomain, c.onHost = map[string]int{}, map[*host]int{}
	byAffinity := ptr.Deref(c.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor
	byTaints := ptr.Deref(c.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor
	for _, h := range hosts {
		if (!byAffinity || f.matchesAffinity(h)) && (!byTaints || f.toleratesTaints(h)) {
			c.onHost[h] = f.peersOn(h, c)
			c.inDomain[h.node.Labels[c.TopologyKey]] += c.onHost[h]
		}
	}
	if len(c.inDomain) >= int(max(1, ptr.Deref(c.MinDomains, 1))) {
		c.fewest = slices.Min(slices.Collect(maps.Values(c.inDomain)))
	}
}

func (f *search) prepareSpreads(all []*host) {
	f.spreads = spreadsOf(f.pod, corev1.DoNotSchedule)
	for _, c := range f.spreads {
		f.countPeers(c, filter(all, func(h *host) bool { return hasEveryLabel(h, f.spreads) }))
	}
}

func (f *search) checkSpread(h *host) misfit {
	const skewed = "node(s) didn't match pod topology spread constraints"
	for _, c := range f.spreads {
		value, ok := h.node.Labels[c.TopologyKey]
		if !ok {
			return incurable(skewed + " (missing required label)")
		}
		peers := c.inDomain[value]
		if counted, ok := c.onHost[h]; ok { // Preemption takes pods off a host to see what would fit without them.
			peers += f.peersOn(h, c) - counted
		}
		skew := peers - min(c.fewest, peers)
		if c.selector.Matches(labels.Set(f.pod.Labels)) {
			skew++
		}
		if skew > int(c.MaxSkew) {
			return curable(skewed)
		}
	}
	return misfit{}
}

// spreadsAmong reports whether a pod may count in a constraint that t must meet.
func (t *scheduledPod) spreadsAmong(pod *corev1.Pod) bool {
	return t.pod.Namespace == pod.Namespace && slices.ContainsFunc(spreadsOf(t.pod, corev1.DoNotSchedule), func(c *spread) bool {
		return c.selector.Matches(labels.Set(pod.Labels))
	})
}

// scoreSpread prefers the hosts with the fewest peers. A peer weighs more, the more domains there are to choose from.
func (s *scheduler) scoreSpread(f *search, hosts []*host) []int64 {
	spreads, takesPart := s.softSpreads(f.pod)
	scores, rivals := make([]int64, len(hosts)), filter(hosts, takesPart)
	if len(spreads) == 0 || len(rivals) == 0 {
		return scores
	}
	crowding := map[*host]float64{}
	for _, c := range spreads {
		labelled := filter(rivals, func(h *host) bool { return metav1.HasLabel(h.node.ObjectMeta, c.TopologyKey) })
		if len(labelled) == 0 {
			continue
		}
		counted, domains := rivals, map[string]bool{}
		if c.TopologyKey != corev1.LabelHostname {
			counted = filter(s.ring, takesPart)
		}
		f.countPeers(c, counted)
		for _, h := range rivals {
			domains[h.node.Labels[c.TopologyKey]] = true
		}
		for _, h := range labelled {
			crowding[h] += float64(c.inDomain[h.node.Labels[c.TopologyKey]])*math.Log(float64(len(domains)+2)) + float64(c.MaxSkew-1)
		}
	}
	least, most := int64(math.MaxInt64), int64(0)
	rounded := func(h *host) int64 { return int64(math.Round(crowding[h])) }
	for _, h := range rivals {
		least, most = min(least, rounded(h)), max(most, rounded(h))
	}
	for i, h := range hosts {
		switch {
		case !takesPart(h):
		case most == 0:
			scores[i] = topScore
		default:
			scores[i] = topScore * (most + least - rounded(h)) / most
		}
	}
	return scores
}

// softSpreads returns the constraints that score a pod's hosts, and which hosts they judge.
func (w *world) softSpreads(pod *corev1.Pod) ([]*spread, func(*host) bool) {
	if len(pod.Spec.TopologySpreadConstraints) == 0 {
		return w.defaultSpreads(pod), func(*host) bool { return true }
	}
	own := spreadsOf(pod, corev1.ScheduleAnyway)
	return own, func(h *host) bool { return hasEveryLabel(h, own) }
}
