// Package upkeep recognises the objects that a cluster keeps by itself, which neither a user nor a controller has asked for.
package upkeep

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podsim/podsim/sim/trace"
)

// RootCA names the ConfigMap that every namespace has.
const RootCA = "kube-root-ca.crt"

// The default StorageClass and its provisioner are those of kind.
const (
	DefaultClass       = "standard"
	DefaultProvisioner = "rancher.io/local-path"
)

// EndpointsManagedBy is to Endpoints what [discoveryv1.LabelManagedBy] is to EndpointSlices.
const EndpointsManagedBy = "endpoints.kubernetes.io/managed-by"

// The control plane's values of those two labels.
const (
	EndpointsController = "endpoint-controller"
	SliceController     = "endpointslice-controller.k8s.io"
	MirrorController    = "endpointslicemirroring-controller.k8s.io"
)

// IsFixture reports whether o is a namespace's root certificate, or the StorageClass that a cluster begins with.
func IsFixture(o *trace.Object) bool {
	switch kind := o.GroupKind(); {
	case kind.Kind == "ConfigMap" && kind.Group == corev1.GroupName:
		return o.Meta().Name == RootCA
	case kind.Kind == "StorageClass" && kind.Group == storagev1.GroupName:
		return o.Meta().Name == DefaultClass && trace.As[storagev1.StorageClass](o).Provisioner == DefaultProvisioner
	}
	return false
}

// IsEndpoints reports whether o is an Endpoints or an EndpointSlice that the control plane keeps for a Service.
func IsEndpoints(o *trace.Object) bool {
	switch kind := o.GroupKind(); {
	case kind.Kind == "Endpoints" && kind.Group == corev1.GroupName:
		return o.Meta().Labels[EndpointsManagedBy] == EndpointsController
	case kind.Kind == "EndpointSlice" && kind.Group == discoveryv1.GroupName:
		manager := o.Meta().Labels[discoveryv1.LabelManagedBy]
		return manager == SliceController || manager == MirrorController
	}
	return false
}
