package unserved

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/upkeep"
	"github.com/podsim/podsim/sim/trace"
)

const noDevices = "no driver offers devices, so a pod that needs one stays Pending"

// neverServed are the kinds that need something which is no part of the control plane.
var neverServed = map[schema.GroupKind]string{
	{Group: "networking.k8s.io", Kind: "Ingress"}:                     "no ingress controller runs, so it gets no address",
	{Group: "networking.k8s.io", Kind: "NetworkPolicy"}:               "no traffic is filtered",
	{Group: "certificates.k8s.io", Kind: "CertificateSigningRequest"}: "no signer runs, so it gets no certificate",
	{Group: "resource.k8s.io", Kind: "ResourceClaim"}:                 noDevices,
	{Group: "resource.k8s.io", Kind: "ResourceClaimTemplate"}:         noDevices,
	{Group: "storage.k8s.io", Kind: "VolumeAttachment"}:               "no CSI driver attaches volumes",
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}:       "requests are not queued by priority",
}

// servedBy names the stand-in of each kind that has one to itself.
var servedBy = map[schema.GroupKind]string{
	{Group: "apps", Kind: "Deployment"}:            "deployment",
	{Group: "apps", Kind: "ReplicaSet"}:            "replicaset",
	{Group: "apps", Kind: "StatefulSet"}:           "statefulset",
	{Group: "apps", Kind: "DaemonSet"}:             "daemonset",
	{Group: "batch", Kind: "Job"}:                  "job",
	{Group: "batch", Kind: "CronJob"}:              "cronjob",
	{Group: "policy", Kind: "PodDisruptionBudget"}: "disruption",
	{Kind: "ReplicationController"}:                "replicationcontroller",
	{Kind: "ResourceQuota"}:                        "resource-quota",
}

// whyUnserved returns "" if something acts on an object, or nothing needs to.
func (c *Cluster) whyUnserved(o *trace.Object) string {
	kind := o.GroupKind()
	if why := neverServed[kind]; why != "" {
		return why
	}
	if standIn := servedBy[kind]; standIn != "" {
		return c.ifOff(standIn)
	}
	switch kind {
	case schema.GroupKind{Kind: "Pod"}:
		return c.whyUnscheduled(o.Pod())
	case schema.GroupKind{Kind: "Service"}:
		return c.whyOfService(trace.As[corev1.Service](o))
	case schema.GroupKind{Kind: "PersistentVolumeClaim"}:
		return c.whyOfClaim(trace.As[corev1.PersistentVolumeClaim](o))
	case schema.GroupKind{Kind: "Endpoints"}:
		return when(!upkeep.IsEndpoints(o), c.ifOff("endpoint-slice-mirroring"))
	case schema.GroupKind{Kind: "Secret"}:
		return when(lacksToken(o), "no token is written into it")
	case schema.GroupKind{Group: rbacv1.GroupName, Kind: "ClusterRole"}:
		return when(trace.As[rbacv1.ClusterRole](o).AggregationRule != nil, c.ifOff("role-aggregation"))
	case schema.GroupKind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}:
		return when(!c.RealControlPlane, "no autoscaler runs, so nothing is scaled")
	}
	return when(c.isAnothers(kind), "the controller of "+kind.Group+" does not run, so it gets no status")
}

func when(applies bool, why string) string {
	if applies {
		return why
	}
	return ""
}

func (c *Cluster) ifOff(standIns ...string) string {
	for _, name := range standIns {
		if slices.Contains(c.Without, name) {
			return "the " + name + " stand-in is turned off"
		}
	}
	return ""
}

func (c *Cluster) whyUnscheduled(pod *corev1.Pod) string {
	switch name := pod.Spec.SchedulerName; {
	case pod.Spec.NodeName != "":
		return ""
	case name != "" && name != corev1.DefaultSchedulerName:
		return "the scheduler " + name + " does not run, so it stays Pending"
	}
	return c.ifOff("scheduler")
}

func (c *Cluster) whyOfService(service *corev1.Service) string {
	switch mode := service.Annotations[corev1.AnnotationTopologyMode]; {
	case service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0:
		return "no cloud provider runs, so a LoadBalancer gets no outside address"
	case len(service.Spec.Selector) == 0:
		return ""
	case (mode == "Auto" || mode == "auto") && !c.RealControlPlane:
		return "its endpoints get no hints by " + corev1.AnnotationTopologyMode
	}
	return c.ifOff("endpoint-slice", "endpoints")
}

func (c *Cluster) whyOfClaim(claim *corev1.PersistentVolumeClaim) string {
	provisioner, bound := claim.Annotations[volume.AnnStorageProvisioner], claim.Status.Phase == corev1.ClaimBound
	unprovided := c.RealControlPlane || slices.Contains(c.Without, "provisioner")
	switch {
	case !bound && provisioner != "" && unprovided:
		return "the provisioner " + provisioner + " does not run, so it stays Pending"
	case !bound:
		return c.ifOff("volume-binder")
	case unprovided && claim.Spec.Resources.Requests.Storage().Cmp(*claim.Status.Capacity.Storage()) > 0:
		return "no CSI driver resizes its volume"
	}
	changed := ptr.Deref(claim.Spec.VolumeAttributesClassName, "") != ptr.Deref(claim.Status.CurrentVolumeAttributesClassName, "")
	return when(changed, "no CSI driver changes the attributes of its volume")
}

func lacksToken(o *trace.Object) bool {
	secret := trace.As[corev1.Secret](o)
	return secret.Type == corev1.SecretTypeServiceAccountToken && len(secret.Data[corev1.ServiceAccountTokenKey]) == 0
}

// isAnothers reports whether a kind is a custom one with a status, from another group than the subject's.
func (c *Cluster) isAnothers(kind schema.GroupKind) bool {
	hasStatus := func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Subresources != nil && v.Subresources.Status != nil
	}
	return kind.Group != c.Subject.Group && slices.ContainsFunc(c.CRDs, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == kind.Group && crd.Spec.Names.Kind == kind.Kind && slices.ContainsFunc(crd.Spec.Versions, hasStatus)
	})
}
