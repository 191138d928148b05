package standin

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func (s *daemonSetSync) updated(pod *corev1.Pod) bool {
	generation := s.set.Annotations[appsv1.DeprecatedTemplateGeneration]
	return pod.Labels[appsv1.DefaultDaemonSetUniqueLabelKey] == s.hash ||
		generation != "" && pod.Labels[templateGenerationLabel] == generation
}

// split parts the pods that are not being deleted into those of the present template and the rest.
func (s *daemonSetSync) split(pods []*corev1.Pod) (fresh, old []*corev1.Pod) {
	for _, pod := range pods {
		switch {
		case s.terminating(pod):
		case s.updated(pod):
			fresh = append(fresh, pod)
		default:
			old = append(old, pod)
		}
	}
	return fresh, old
}

// surge is how many of that many nodes may have two pods at once.
func (s *daemonSetSync) surge(nodes int32) int32 {
	strategy := s.set.Spec.UpdateStrategy
	if strategy.Type != appsv1.RollingUpdateDaemonSetStrategyType || strategy.RollingUpdate == nil {
		return 0
	}
	return share(strategy.RollingUpdate.MaxSurge, nodes, true)
}

func (s *daemonSetSync) planUpdate() daemonPlan {
	if surge := s.surge(s.desired()); surge > 0 {
		return s.planSurge(int(surge))
	}
	rolling := ptr.Deref(s.set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	return s.planReplacement(int(max(share(rolling.MaxUnavailable, s.desired(), true), min(s.desired(), 1))))
}

// planReplacement removes every old pod that is of no use anyway, and others while few enough nodes are without one.
func (s *daemonSetSync) planReplacement(allowance int) (plan daemonPlan) {
	var serving []*corev1.Pod
	for _, node := range s.nodes {
		switch fresh, old := s.split(node.pods); {
		case !node.wants && len(node.pods) == 0:
		case len(fresh)+len(old) != 1, len(fresh) == 1 && !s.available(fresh[0]):
			allowance--
		case len(fresh) == 1:
		case s.available(old[0]):
			serving = append(serving, old[0])
		default:
			plan.remove = append(plan.remove, old[0])
			allowance--
		}
	}
	plan.remove = append(plan.remove, firstOf(serving, allowance)...)
	return plan
}

// planSurge starts new pods beside old ones. Beside one that is unavailable, that takes nothing from the allowance.
func (s *daemonSetSync) planSurge(allowance int) (plan daemonPlan) {
	var waiting []string
	var unwanted []*corev1.Pod
	spare := -int(s.desired())
	for _, node := range s.nodes {
		fresh, old := s.split(node.pods)
		if len(fresh) > 1 || len(old) > 1 {
			allowance--
			continue
		}
		if len(old) == 1 && s.available(old[0]) || len(old) == 0 && len(fresh) == 1 && s.available(fresh[0]) {
			spare++
		}
		switch {
		case len(old) == 0 || !node.exists:
		case len(fresh) == 1 && s.available(fresh[0]), len(fresh) == 0 && !node.wants && !s.available(old[0]):
			plan.remove = append(plan.remove, old[0])
		case len(fresh) == 1:
			allowance--
		case !node.wants:
			unwanted = append(unwanted, old[0])
		case s.available(old[0]):
			waiting = append(waiting, node.name)
		default:
			plan.create = append(plan.create, node.name)
		}
	}
	plan.create, plan.remove = append(plan.create, firstOf(waiting, allowance)...), append(plan.remove, firstOf(unwanted, spare)...)
	return plan
}
