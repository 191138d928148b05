package defaults

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podsim/podsim/internal/cluster/apiserver/fields"
	"github.com/podsim/podsim/internal/release"
)

// ForRelease adds to [Apply] the defaults that only later releases have.
func ForRelease(obj any, r release.Release) {
	if spec := fields.PodSpecOf(obj); spec != nil && r.Has(release.ImageVolumes) {
		for i := range spec.Volumes {
			if image := spec.Volumes[i].Image; image != nil && image.PullPolicy == "" {
				image.PullPolicy = pullPolicy(image.Reference)
			}
		}
	}
	switch o := obj.(type) {
	case *appsv1.StatefulSet:
		strategy := o.Spec.UpdateStrategy
		if rolling := strategy.RollingUpdate; r.Has(release.StatefulSetMaxUnavailable) &&
			strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && rolling != nil && rolling.MaxUnavailable == nil {
			rolling.MaxUnavailable = new(intstr.FromInt32(1))
		}
	case *corev1.Pod:
		if r.Has(release.PodLevelLimits) {
			completePodLevelResources(o)
		}
	case *storagev1.CSIDriver:
		if r.Has(release.VolumeLimitScaling) && o.Spec.PreventPodSchedulingIfMissing == nil {
			o.Spec.PreventPodSchedulingIfMissing = new(false)
		}
	}
}
