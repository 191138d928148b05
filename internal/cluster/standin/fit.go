package standin

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/component-helpers/storage/volume"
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
	volumes   []*corev1.PersistentVolume
	unbound   []*corev1.PersistentVolumeClaim // those that wait for this pod
	neighbourhood
}

// newSearch prepares to place t, or says why no node can take it.
func (s *scheduler) newSearch(t *scheduledPod) (_ *search, problem string) {
	f := &search{scheduledPod: t, world: s.world, required: nodeaffinity.GetRequiredNodeAffinity(t.pod), neighbourhood: s.neighbourhoodOf(t.pod)}
	if a := t.pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		var err error
		if f.preferred, err = nodeaffinity.NewPreferredSchedulingTerms(a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution); err != nil {
			return nil, err.Error()
		}
	}
	for _, name := range claimNames(t.pod) {
		switch claim := get[*corev1.PersistentVolumeClaim](s.world, t.pod.Namespace, name); {
		case claim == nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q not found", name)
		case claim.DeletionTimestamp != nil:
			return nil, fmt.Sprintf("persistentvolumeclaim %q is being deleted", name)
		case claim.Status.Phase == corev1.ClaimBound:
			if bound := get[*corev1.PersistentVolume](s.world, "", claim.Spec.VolumeName); bound != nil {
				f.volumes = append(f.volumes, bound)
			}
		case s.waitsForConsumer(claim):
			f.unbound = append(f.unbound, claim)
		default:
			return nil, "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return f, ""
}

// check applies the filters in the real scheduler's order, since only the first to object is reported.
func (f *search) check(h *host) misfit {
	if h.node.Spec.Unschedulable && !tolerates(f.pod, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return incurable("node(s) were unschedulable")
	}
	for _, taint := range h.node.Spec.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(f.pod, taint) {
			return incurable("node(s) had untolerated taint(s)")
		}
	}
	if matches, _ := f.required.Match(h.node); !matches {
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
	return f.checkNeighbours(h)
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

func (f *search) checkVolumes(h *host) misfit {
	for _, bound := range f.volumes {
		if volume.CheckNodeAffinity(bound, h.node.Labels) != nil {
			return incurable("node(s) didn't match PersistentVolume's node affinity")
		}
	}
	for _, claim := range f.unbound {
		selected := claim.Annotations[volume.AnnSelectedNode]
		if (selected != "" && selected != h.name) || (f.provisionerOf(claim) == "" && f.matchingVolume(claim, h.node) == nil) {
			return incurable("node(s) didn't find available persistent volumes to bind")
		}
	}
	return misfit{}
}

// score prefers a node without taints that discourage, then the preferred node affinity, then the emptiest.
func (f *search) score(h *host) float64 {
	var score float64
	for _, taint := range h.node.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(f.pod, taint) {
			score -= 1e6
		}
	}
	if f.preferred != nil {
		score += 10 * float64(f.preferred.Score(h.node))
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		score -= float64(h.requested[name]+f.requests[name]) / float64(max(h.allocatable[name], 1))
	}
	return score - float64(len(h.scheduled))/float64(h.allocatable[corev1.ResourcePods])
}
