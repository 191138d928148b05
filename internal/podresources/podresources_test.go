package podresources_test

import (
	"maps"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	helpers "k8s.io/component-helpers/resource"
	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/podresources"
)

var lists = rapid.Custom(func(t *rapid.T) corev1.ResourceList {
	names := rapid.SampledFrom([]corev1.ResourceName{"cpu", "memory", "ephemeral-storage", "hugepages-2Mi"})
	amounts := rapid.Map(rapid.SampledFrom([]string{"0", "100m", "2", "1G", "1Gi", "3Gi"}), resource.MustParse)
	return rapid.MapOfN(names, amounts, 0, 3).Draw(t, "list")
})

var requirements = rapid.Custom(func(t *rapid.T) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: lists.Draw(t, "requests"), Limits: lists.Draw(t, "limits")}
})

var containers = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) corev1.Container {
	policy := rapid.Ptr(rapid.Just(corev1.ContainerRestartPolicyAlways), true)
	return corev1.Container{Resources: requirements.Draw(t, "resources"), RestartPolicy: policy.Draw(t, "policy")}
}), 0, 4)

func TestTheTotalsAreThoseOfKubernetes(t *testing.T) {
	sameText := func(a, b resource.Quantity) bool { return a.String() == b.String() }
	rapid.Check(t, func(t *rapid.T) {
		pod := &corev1.Pod{Spec: corev1.PodSpec{
			Containers: containers.Draw(t, "containers"), InitContainers: containers.Draw(t, "init containers"),
			Resources: rapid.Ptr(requirements, true).Draw(t, "pod's own"), Overhead: lists.Draw(t, "overhead"),
		}}
		before := pod.DeepCopy()
		requests, limits := podresources.Requests(pod), podresources.Limits(pod)
		if !reflect.DeepEqual(pod, before) {
			t.Errorf("the pod has changed to %v", pod)
		}
		if want := helpers.PodRequests(pod, helpers.PodResourcesOptions{}); !maps.EqualFunc(requests, want, sameText) {
			t.Errorf("the requests are %v, not %v", requests, want)
		}
		if want := helpers.PodLimits(pod, helpers.PodResourcesOptions{}); !maps.EqualFunc(limits, want, sameText) {
			t.Errorf("the limits are %v, not %v", limits, want)
		}
	})
}
