package standin

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

const templateGenerationLabel = "pod-template-generation"

// A daemonNode is a node as one DaemonSet sees it.
type daemonNode struct {
	name   string
	exists bool
	// wants says that it should get a pod, and keeps that one which is there may stay. A NoSchedule taint parts the two.
	wants, keeps bool
	pods         []*corev1.Pod // the bound ones first, and then by age
}

// survey finds the nodes, and those that are gone but still have pods.
func (s *daemonSetSync) survey(pods []*corev1.Pod) {
	unbound := func(pod *corev1.Pod) int { return slices.Index([]bool{pod.Spec.NodeName != "", true}, true) }
	sortPods(pods, func(a, b *corev1.Pod) int { return unbound(a) - unbound(b) }, byAge)
	onNode := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		if name := targetNode(pod); name != "" && (!ended(pod) || !s.terminating(pod)) {
			onNode[name] = append(onNode[name], pod)
		}
	}
	model := &corev1.Pod{Spec: s.set.Spec.Template.Spec}
	model.Spec.Tolerations = daemonTolerations(&model.Spec)
	required := nodeaffinity.GetRequiredNodeAffinity(model)
	for _, node := range list[*corev1.Node](s.world, "") {
		barredBy := func(effect corev1.TaintEffect) bool {
			return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect == effect && !tolerates(model, t) })
		}
		matches, _ := required.Match(node)
		keeps := matches && (model.Spec.NodeName == "" || model.Spec.NodeName == node.Name) && !barredBy(corev1.TaintEffectNoExecute)
		s.nodes = append(s.nodes, &daemonNode{
			name: node.Name, exists: true, keeps: keeps, wants: keeps && !barredBy(corev1.TaintEffectNoSchedule), pods: onNode[node.Name],
		})
		delete(onNode, node.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(onNode)) {
		s.nodes = append(s.nodes, &daemonNode{name: name, pods: onNode[name]})
	}
}

func (s *daemonSetSync) desired() int32 {
	return count(s.nodes, func(n *daemonNode) bool { return n.wants })
}

// targetNode returns the node that a pod is on or is pinned to, if any.
func targetNode(pod *corev1.Pod) string {
	a := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || a == nil || a.NodeAffinity == nil ||
		a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return pod.Spec.NodeName
	}
	for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Key == metav1.ObjectNameField && field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

// daemonTolerations adds to a pod's own the ones that keep a daemon on a node in trouble. They override any time limit.
func daemonTolerations(spec *corev1.PodSpec) []corev1.Toleration {
	all := slices.Clone(spec.Tolerations)
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			if i := slices.IndexFunc(all, func(t corev1.Toleration) bool { return t.MatchToleration(&added) }); i >= 0 {
				all[i] = added
			} else {
				all = append(all, added)
			}
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule,
		corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return all
}

// newPod leaves binding to the scheduler, with an affinity for one node in place of the template's required one.
func (s *daemonSetSync) newPod(node string) *corev1.Pod {
	pod := podFrom(&s.set.Spec.Template, s.set)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.DefaultDaemonSetUniqueLabelKey, s.hash)
	if generation := s.set.Annotations[appsv1.DeprecatedTemplateGeneration]; generation != "" {
		pod.Labels[templateGenerationLabel] = generation
	}
	pod.Spec.Tolerations = daemonTolerations(&pod.Spec)
	if pod.Spec.Affinity == nil {
		pod.Spec.Affinity = &corev1.Affinity{}
	}
	if pod.Spec.Affinity.NodeAffinity == nil {
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchFields: []corev1.NodeSelectorRequirement{
			{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}},
		}}},
	}
	return pod
}
