package apiserver

import (
	"fmt"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/defaults"
	"github.com/podsim/podsim/internal/cluster/apiserver/fields"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/validate"
	"github.com/podsim/podsim/internal/podresources"
	"github.com/podsim/podsim/internal/release"
)

// dropUnknown clears the fields that are newer than the server, and says so as a decoder would.
func (r *request) dropUnknown(obj kinds.Object) (dropped []error) {
	for _, path := range fields.DropUnknown(obj, r.release) {
		dropped = append(dropped, fmt.Errorf("unknown field %q", strings.TrimPrefix(path, ".")))
	}
	return dropped
}

// checkDeclared refuses an applied object that has a field which is newer than the server.
func (r *request) checkDeclared(obj kinds.Object) error {
	if paths := fields.DropUnknown(obj, r.release); len(paths) > 0 {
		return fmt.Errorf("failed to create typed patch object (%s/%s; %s): %s: field not declared in schema",
			r.namespace, r.name, r.kind.GroupVersionKind, paths[0])
	}
	return nil
}

// fitToRelease comes after mutating admission, which may add what needs a default and what is not kept.
func (r *request) fitToRelease(obj kinds.Object) {
	defaults.ForRelease(obj, r.release)
	fields.DropDisabled(obj, r.release)
}

// copyTopology gives a pod or a binding the zone and the region of its node.
func (s *Server) copyTopology(to *metav1.ObjectMeta, nodeName string) {
	if !s.release.Has(release.TopologyLabels) {
		return
	}
	if node := s.store.Get(kinds.Node, "", nodeName); node != nil {
		for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion} {
			if value, ok := node.Object.GetLabels()[key]; ok {
				metav1.SetMetaDataLabel(to, key, value)
			}
		}
	}
}

// countGenerations serves the kinds whose generation does not follow from their traits. On creation, old is nil.
func (r *request) countGenerations(obj, old kinds.Object) {
	changed := false
	switch o := obj.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		if !r.release.Has(release.AutoscalerGenerations) {
			return
		}
		if old == nil {
			o.Generation = 1
			return
		}
		changed = !validate.Equal(o.Spec, old.(*autoscalingv2.HorizontalPodAutoscaler).Spec)
	case *storagev1.CSIDriver:
		changed = old != nil && !validate.Equal(o.Spec, old.(*storagev1.CSIDriver).Spec)
	}
	if changed {
		obj.SetGeneration(old.GetGeneration() + 1)
	}
}

// admitResize refuses a resize that the pod's node could never grant.
func (s *Server) admitResize(r *request, pod, old *corev1.Pod) error {
	if !s.release.Has(release.ResizeAdmission) || pod.Spec.NodeName == "" || pod.Generation == old.Generation {
		return nil
	}
	node := s.store.Get(kinds.Node, "", pod.Spec.NodeName)
	if node == nil {
		return r.forbidden(pod, fmt.Errorf("node %q not found", pod.Spec.NodeName))
	}
	asked, has := podresources.Requests(pod), node.Object.(*corev1.Node).Status.Allocatable
	var lacking []string
	if asked.Cpu().Cmp(*has.Cpu()) > 0 {
		lacking = append(lacking, fmt.Sprintf("cpu, requested: %d, allocatable: %d", asked.Cpu().MilliValue(), has.Cpu().MilliValue()))
	}
	if asked.Memory().Cmp(*has.Memory()) > 0 {
		lacking = append(lacking, fmt.Sprintf("memory, requested: %d, allocatable: %d", asked.Memory().Value(), has.Memory().Value()))
	}
	if len(lacking) == 0 {
		return nil
	}
	err := r.forbidden(pod, fmt.Errorf("node didn't have enough allocatable resources: %s", strings.Join(lacking, "; ")))
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: "NodeCapacity"}}
	return err
}
