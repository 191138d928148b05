package apiserver

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/release"
)

// bind assigns a pod to a node.
func (s *Server) bind(r *request) (reply, error) {
	obj, err := r.decode(kinds.Binding)
	if err != nil {
		return reply{}, err
	}
	if asked := obj.(*corev1.Binding); asked.Target.Kind == "Node" {
		s.copyTopology(&asked.ObjectMeta, asked.Target.Name)
	}
	if obj, err = s.callMutating(r, obj, nil, noPlugins); err != nil {
		return reply{}, err
	}
	binding := obj.(*corev1.Binding)
	if err := validateTarget(binding.Target); err != nil {
		return reply{}, err
	}
	if err := s.callValidating(r, binding, nil); err != nil {
		return reply{}, err
	}
	r = r.about(kinds.Pod, binding, "binding")
	old, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	if err := r.checkUID(binding, old); err != nil {
		return reply{}, err
	}
	pod := *old.Object.(*corev1.Pod)
	if version := binding.ResourceVersion; version != "" && version != pod.ResourceVersion {
		return reply{}, r.conflict(errModified)
	}
	if err := bindable(&pod); err != nil {
		return reply{}, apierrors.NewConflict(schema.GroupResource{Resource: "pods/binding"}, pod.Name, err)
	}
	pod.ObjectMeta, pod.Spec.NodeName = *pod.ObjectMeta.DeepCopy(), binding.Target.Name
	for key, value := range binding.Annotations {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	}
	if s.release.Has(release.TopologyLabels) {
		for key, value := range binding.Labels {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
		}
	}
	if s.release.Has(release.NominationEndsWithBinding) {
		pod.Status.NominatedNodeName = ""
	}
	setPodCondition(&pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	if !r.dryRun {
		s.commit(r, &pod, old.Writes)
	}
	return accepted(), nil
}

// validateTarget's errors are plain ones, which a real server too answers with status 500.
func validateTarget(target corev1.ObjectReference) error {
	switch {
	case target.Kind != "" && target.Kind != "Node":
		return field.NotSupported(field.NewPath("target", "kind"), target.Kind, []string{"Node", "<empty>"})
	case target.Name == "":
		return field.Required(field.NewPath("target", "name"), "")
	}
	return nil
}

func bindable(pod *corev1.Pod) error {
	switch {
	case pod.DeletionTimestamp != nil:
		return fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		return fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		return fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	return nil
}

// setPodCondition leaves the slice that the pod had as it was.
func setPodCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	conditions := slices.Clone(pod.Status.Conditions)
	condition.LastTransitionTime = kinds.Now()
	at := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if at < 0 {
		pod.Status.Conditions = append(pod.Status.Conditions, condition)
		return
	}
	if conditions[at].Status == condition.Status {
		condition.LastTransitionTime = conditions[at].LastTransitionTime
	}
	conditions[at], pod.Status.Conditions = condition, conditions
}
