package standin

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/podsim/podsim/internal/podresources"
)

// topScore is the most that one measure gives a host, before its weight.
const topScore = 100

// best weighs the hosts that fit as the real scheduler's default profile does. Where that would toss a coin, it takes
// the one with the fewest pods, and then the first.
func (s *scheduler) best(f *search, hosts []*host) *host {
	if len(hosts) == 1 {
		return hosts[0]
	}
	totals := make([]int64, len(hosts))
	add := func(weight int64, scores []int64) {
		for i, score := range scores {
			totals[i] += weight * score
		}
	}
	add(-3, shareOfMost(each(hosts, f.dislikedTaints)))
	add(2, shareOfMost(each(hosts, f.preferredAffinity)))
	add(2, s.scoreSpread(f, hosts))
	add(2, s.scoreNeighbours(f.pod, hosts))
	add(1, each(hosts, f.roomLeft))
	add(1, each(hosts, f.balance))
	best := 0
	for i, h := range hosts {
		if totals[i] > totals[best] || totals[i] == totals[best] && len(h.scheduled) < len(hosts[best].scheduled) {
			best = i
		}
	}
	return hosts[best]
}

func each(hosts []*host, measure func(*host) int64) []int64 {
	scores := make([]int64, len(hosts))
	for i, h := range hosts {
		scores[i] = measure(h)
	}
	return scores
}

func shareOfMost(scores []int64) []int64 {
	most := max(1, slices.Max(scores))
	for i := range scores {
		scores[i] = topScore * scores[i] / most
	}
	return scores
}

func (f *search) dislikedTaints(h *host) int64 {
	return int64(count(h.node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(f.pod, taint)
	}))
}

func (f *search) preferredAffinity(h *host) int64 {
	if f.preferred == nil {
		return 0
	}
	return f.preferred.Score(h.node)
}

var weighedResources = [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}

// roomLeft is the mean share of CPU and memory that would stay free.
func (f *search) roomLeft(h *host) (score int64) {
	var used [len(weighedResources)]int64
	take := func(t *scheduledPod) {
		for i, amount := range t.assumedRequests() {
			used[i] += amount
		}
	}
	take(f.scheduledPod)
	for _, t := range h.scheduled {
		take(t)
	}
	for i, name := range weighedResources {
		score += topScore * max(0, h.allocatable[name]-used[i]) / max(1, h.allocatable[name])
	}
	return score / int64(len(weighedResources))
}

var leastRequests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}

// assumedRequests are of the weighedResources. A container that requests none of one is taken to need a little.
func (t *scheduledPod) assumedRequests() []int64 {
	if t.assumed != nil {
		return t.assumed
	}
	filled := func(containers []corev1.Container) (all []corev1.Container) {
		for i := range containers {
			requests := maps.Clone(leastRequests)
			maps.Copy(requests, containers[i].Resources.Requests)
			all = append(all, corev1.Container{
				RestartPolicy: containers[i].RestartPolicy, Resources: corev1.ResourceRequirements{Requests: requests},
			})
		}
		return all
	}
	spec := &t.pod.Spec
	total := amountsOf(podresources.Requests(&corev1.Pod{Spec: corev1.PodSpec{
		Containers: filled(spec.Containers), InitContainers: filled(spec.InitContainers),
		Resources: spec.Resources, Overhead: spec.Overhead,
	}}))
	for _, name := range weighedResources {
		t.assumed = append(t.assumed, total[name])
	}
	return t.assumed
}

// balance is highest where like shares of CPU and of memory would be in use. It leaves out a pod that requests neither.
func (f *search) balance(h *host) int64 {
	if f.requests[corev1.ResourceCPU] == 0 && f.requests[corev1.ResourceMemory] == 0 {
		return 0
	}
	share := func(name corev1.ResourceName) float64 {
		return min(1, float64(h.requested[name]+f.requests[name])/float64(max(1, h.allocatable[name])))
	}
	return int64(topScore * (1 - math.Abs(share(corev1.ResourceCPU)-share(corev1.ResourceMemory))/2))
}

// preferences are the terms by which a pod likes or dislikes others. A dislike has a weight below zero.
func preferences(pod *corev1.Pod) []corev1.WeightedPodAffinityTerm {
	var terms []corev1.WeightedPodAffinityTerm
	a := pod.Spec.Affinity
	if a != nil && a.PodAffinity != nil {
		terms = append(terms, a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution...)
	}
	if a != nil && a.PodAntiAffinity != nil {
		for _, term := range a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			term.Weight = -term.Weight
			terms = append(terms, term)
		}
	}
	return terms
}

// scoreNeighbours adds up what the pod thinks of those near each host, and what they think of it.
func (s *scheduler) scoreNeighbours(pod *corev1.Pod, hosts []*host) []int64 {
	liking := map[domain]int64{}
	weigh := func(term corev1.WeightedPodAffinityTerm, placed *scheduledPod, applies bool) {
		if d, ok := placed.host.domain(term.PodAffinityTerm.TopologyKey); ok && applies {
			liking[d] += int64(term.Weight)
		}
	}
	for _, term := range preferences(pod) {
		selects := s.termSelects(pod, term.PodAffinityTerm)
		for _, t := range s.placed {
			weigh(term, t, selects(t.pod))
		}
	}
	for _, t := range s.affine {
		terms := preferences(t.pod)
		for _, required := range affinityTerms(t.pod) {
			terms = append(terms, corev1.WeightedPodAffinityTerm{Weight: 1, PodAffinityTerm: required})
		}
		for _, term := range terms {
			weigh(term, t, s.termSelects(t.pod, term.PodAffinityTerm)(pod))
		}
	}
	if len(liking) == 0 {
		return nil
	}
	scores := each(hosts, func(h *host) (score int64) {
		for label, value := range h.node.Labels {
			score += liking[domain{label, value}]
		}
		return score
	})
	least := slices.Min(scores)
	for i := range scores {
		scores[i] -= least
	}
	return shareOfMost(scores)
}
