package fields

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/release"
)

// PodSpecOf returns the spec of a pod or of a workload's template, or nil.
func PodSpecOf(obj any) *corev1.PodSpec {
	switch o := obj.(type) {
	case *corev1.Pod:
		return &o.Spec
	case *corev1.PodTemplate:
		return &o.Template.Spec
	case *corev1.ReplicationController:
		if o.Spec.Template != nil {
			return &o.Spec.Template.Spec
		}
	case *appsv1.Deployment:
		return &o.Spec.Template.Spec
	case *appsv1.ReplicaSet:
		return &o.Spec.Template.Spec
	case *appsv1.StatefulSet:
		return &o.Spec.Template.Spec
	case *appsv1.DaemonSet:
		return &o.Spec.Template.Spec
	case *batchv1.Job:
		return &o.Spec.Template.Spec
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template.Spec
	}
	return nil
}

// dropConditionally does what the table cannot say: it depends on a value, or takes more than the field with it.
func dropConditionally(obj any, r release.Release) {
	if claim, ok := obj.(*corev1.PersistentVolumeClaim); ok {
		if ref := claim.Spec.DataSourceRef; ref != nil && ptr.Deref(ref.Namespace, "") != "" {
			claim.Spec.DataSourceRef = nil
		}
	}
	spec := PodSpecOf(obj)
	if spec == nil {
		return
	}
	if !r.Has(release.RestartRules) {
		keepOnlySidecarPolicies(spec)
	}
	if !r.Has(release.ImageVolumes) && slices.ContainsFunc(spec.Volumes, isImage) {
		dropImageVolumes(spec)
	}
	eachContainer(spec, func(c *corev1.Container) {
		if l := c.Lifecycle; l != nil && l.StopSignal != nil && l.PostStart == nil && l.PreStop == nil {
			c.Lifecycle = nil
		}
	})
}

func keepOnlySidecarPolicies(spec *corev1.PodSpec) {
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; c.RestartPolicy != nil && *c.RestartPolicy != corev1.ContainerRestartPolicyAlways {
			c.RestartPolicy = nil
		}
	}
	for i := range spec.Containers {
		if c := &spec.Containers[i]; c.RestartPolicy != nil { // A write to scale shares its template with the stored object.
			c.RestartPolicy = nil
		}
	}
}

func isImage(v corev1.Volume) bool { return v.Image != nil }

func dropImageVolumes(spec *corev1.PodSpec) {
	eachContainer(spec, func(c *corev1.Container) {
		c.VolumeMounts = slices.DeleteFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool {
			return slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name && isImage(v) })
		})
	})
	spec.Volumes = slices.DeleteFunc(spec.Volumes, isImage)
}

func eachContainer(spec *corev1.PodSpec, visit func(*corev1.Container)) {
	for i := range spec.InitContainers {
		visit(&spec.InitContainers[i])
	}
	for i := range spec.Containers {
		visit(&spec.Containers[i])
	}
	for i := range spec.EphemeralContainers {
		visit((*corev1.Container)(&spec.EphemeralContainers[i].EphemeralContainerCommon))
	}
}
