package standin

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// misfit says why a pod cannot run on a node, in the real scheduler's words.
type misfit struct {
	reasons []string
	curable bool // by removing other pods
}

func (m misfit) fits() bool { return len(m.reasons) == 0 }

func incurable(reason string) misfit { return misfit{reasons: []string{reason}} }
func curable(reason string) misfit   { return misfit{reasons: []string{reason}, curable: true} }

// search holds what is worked out once for a pod and then asked of each node.
type search struct {
	*scheduledPod
	*world
	required  nodeaffinity.RequiredNodeAffinity
	preferred *nodeaffinity.PreferredSchedulingTerms
	named     sets.Set[string] // the only nodes that its affinity can match, or nil
	volumes   podVolumes
	spreads   []*spread // those that must hold
	// classMissing is the reason of every node, if one of its devices is of a class that does not exist.
	classMissing string
	neighbourhood
}

// newSearch prepares to place t, or says why no node can take it.
func (s *scheduler) newSearch(t *scheduledPod) (_ *search, problem string) {
	f := &search{
		scheduledPod: t, world: s.world, required: nodeaffinity.GetRequiredNodeAffinity(t.pod), neighbourhood: s.neighbourhoodOf(t.pod),
	}
	if a := t.pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		var err error
		terms := a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
		if f.preferred, err = nodeaffinity.NewPreferredSchedulingTerms(terms); err != nil {
			return nil, err.Error()
		}
	}
	if f.named = namedNodes(t.pod); f.named != nil && f.named.Len() == 0 {
		return nil, "pod affinity terms conflict"
	}
	if f.volumes, problem = s.volumesOf(t.pod); problem != "" {
		return nil, problem
	}
	f.prepareSpreads(s.ring)
	f.classMissing = s.missingDeviceClass(t.pod)
	return f, ""
}

// namedNodes returns nil unless each term of a pod's required node affinity names its nodes, as a DaemonSet's do.
func namedNodes(pod *corev1.Pod) (all sets.Set[string]) {
	a := pod.Spec.Affinity
	if a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		var named sets.Set[string]
		for _, field := range term.MatchFields {
			switch {
			case field.Key != metav1.ObjectNameField || field.Operator != corev1.NodeSelectorOpIn:
			case named == nil:
				named = sets.New(field.Values...)
			default:
				named = named.Intersection(sets.New(field.Values...))
			}
		}
		if named == nil {
			return nil
		}
		all = named.Union(all)
	}
	return all
}

// check applies the filters in the real scheduler's order, since only the first to object is reported.
func (f *search) check(h *host) misfit {
	if f.classMissing != "" {
		return incurable(f.classMissing)
	}
	if f.named != nil && !f.named.Has(h.name) {
		return incurable("node(s) didn't satisfy plugin(s) [NodeAffinity]")
	}
	if h.node.Spec.Unschedulable &&
		!tolerates(f.pod, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return incurable("node(s) were unschedulable")
	}
	if !f.toleratesTaints(h) {
		return incurable("node(s) had untolerated taint(s)")
	}
	if !f.matchesAffinity(h) {
		return incurable("node(s) didn't match Pod's node affinity/selector")
	}
	if slices.ContainsFunc(f.ports, h.portTaken) {
		return curable("node(s) didn't have free ports for the requested pod ports")
	}
	if m := f.checkResources(h); !m.fits() {
		return m
	}
	if m := f.checkVolumes(h); !m.fits() {
		return m
	}
	if m := f.checkSpread(h); !m.fits() {
		return m
	}
	if m := f.checkNeighbours(h); !m.fits() || len(f.pod.Spec.ResourceClaims) == 0 {
		return m
	}
	return incurable("cannot allocate all claims") // With devices on offer, the run has been skipped.
}

func (f *search) toleratesTaints(h *host) bool {
	return !slices.ContainsFunc(h.node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(f.pod, taint)
	})
}

func (f *search) matchesAffinity(h *host) bool {
	matches, _ := f.required.Match(h.node) // An invalid term matches nothing.
	return matches
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	return scheduling.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false)
}

func (f *search) checkResources(h *host) misfit {
	var promised []*scheduledPod
	for uid, nominee := range h.nominees {
		if uid != f.pod.UID && nominee.priority >= f.priority {
			promised = append(promised, nominee)
		}
	}
	m := misfit{curable: true}
	if int64(len(h.scheduled)+len(promised)) >= h.allocatable[corev1.ResourcePods] {
		m.reasons = append(m.reasons, "Too many pods")
	}
	for name, want := range f.requests {
		free := h.allocatable[name] - h.requested[name]
		for _, nominee := range promised {
			free -= nominee.requests[name]
		}
		if want > 0 && want > free {
			m.reasons = append(m.reasons, "Insufficient "+string(name))
			m.curable = m.curable && want <= h.allocatable[name]
		}
	}
	return m
}
