package kinds

import (
	"reflect"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	eventsv1 "k8s.io/api/events/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	admission     = "admissionregistration.k8s.io/v1"
	authorization = "authorization.k8s.io/v1"
	flowcontrol   = "flowcontrol.apiserver.k8s.io/v1"
	networking    = "networking.k8s.io/v1"
	rbac          = "rbac.authorization.k8s.io/v1"
	resources     = "resource.k8s.io/v1"
	storage       = "storage.k8s.io/v1"

	workload = Namespaced | Generation
)

// The kinds that the server's own code refers to.
var (
	Pod = builtin[corev1.Pod]("v1", "pods", workload|ReturnsDeleted|KeepsInitialStatus).short("po").in("all").
		with("attach", "binding", "ephemeralcontainers", "eviction", "exec", "log", "portforward", "proxy", "resize", "status")
	Binding       = builtin[corev1.Binding]("v1", "bindings", Namespaced|CreateOnly)
	Event         = builtin[corev1.Event]("v1", "events", Namespaced|CreatedByUpdate|Uncollected).short("ev")
	LimitRange    = builtin[corev1.LimitRange]("v1", "limitranges", Namespaced|CreatedByUpdate).short("limits")
	Namespace     = builtin[corev1.Namespace]("v1", "namespaces", ReturnsDeleted).short("ns").with("finalize", "status")
	ResourceQuota = builtin[corev1.ResourceQuota]("v1", "resourcequotas", Namespaced|ReturnsDeleted).short("quota").with("status")
	Service       = builtin[corev1.Service]("v1", "services", Namespaced|CreatedByUpdate|ReturnsDeleted).
			short("svc").in("all").with("proxy", "status")
	ServiceAccount = builtin[corev1.ServiceAccount]("v1", "serviceaccounts", Namespaced|ReturnsDeleted).short("sa").with("token")
	Node           = builtin[corev1.Node]("v1", "nodes", KeepsInitialStatus).short("no").with("proxy", "status")
	Secret         = builtin[corev1.Secret]("v1", "secrets", Namespaced)
	ConfigMap      = builtin[corev1.ConfigMap]("v1", "configmaps", Namespaced).short("cm")

	DisruptionBudget = builtin[policyv1.PodDisruptionBudget]("policy/v1", "poddisruptionbudgets", workload|NeedsVersion).
				short("pdb").with("status")
	IngressClass  = builtin[networkingv1.IngressClass](networking, "ingressclasses", Generation)
	PriorityClass = builtin[schedulingv1.PriorityClass]("scheduling.k8s.io/v1", "priorityclasses", Generation).short("pc")
	RuntimeClass  = builtin[nodev1.RuntimeClass]("node.k8s.io/v1", "runtimeclasses", CreatedByUpdate|NeedsVersion)
	StorageClass  = builtin[storagev1.StorageClass](storage, "storageclasses", ReturnsDeleted).short("sc")

	MutatingWebhooks   = extension[admissionv1.MutatingWebhookConfiguration](admission, "mutatingwebhookconfigurations")
	ValidatingWebhooks = extension[admissionv1.ValidatingWebhookConfiguration](admission, "validatingwebhookconfigurations")
	Policy             = extension[admissionv1.ValidatingAdmissionPolicy](admission, "validatingadmissionpolicies").with("status")
	PolicyBinding      = extension[admissionv1.ValidatingAdmissionPolicyBinding](admission, "validatingadmissionpolicybindings")
	Definition         = extension[apiextensionsv1.CustomResourceDefinition]("apiextensions.k8s.io/v1", "customresourcedefinitions").
				short("crd", "crds").with("status")

	// These are only the bodies of subresources.
	Scale        = builtin[autoscalingv1.Scale]("autoscaling/v1", "scale", Namespaced)
	TokenRequest = builtin[authenticationv1.TokenRequest]("authentication.k8s.io/v1", "token", Namespaced|CreateOnly)
	Eviction     = builtin[policyv1.Eviction]("policy/v1", "eviction", Namespaced|CreateOnly)
)

// builtinKinds lists what a kube-apiserver serves by default, in the order of its discovery.
func builtinKinds() []*Kind {
	return []*Kind{
		Pod, Binding, Event, LimitRange, Namespace, ResourceQuota, Service, ServiceAccount,
		builtin[corev1.ComponentStatus]("v1", "componentstatuses", 0).short("cs").refused("component statuses"),
		ConfigMap,
		builtin[corev1.Endpoints]("v1", "endpoints", Namespaced|CreatedByUpdate).short("ep"), //nolint:staticcheck // Still served.
		Node,
		builtin[corev1.PersistentVolume]("v1", "persistentvolumes", ReturnsDeleted).short("pv").with("status"),
		builtin[corev1.PersistentVolumeClaim]("v1", "persistentvolumeclaims", Namespaced|ReturnsDeleted).short("pvc").with("status"),
		builtin[corev1.PodTemplate]("v1", "podtemplates", workload|ReturnsDeleted),
		builtin[corev1.ReplicationController]("v1", "replicationcontrollers", workload|OrphansByDefault).short("rc").scalable(),
		Secret,

		extension[metav1.PartialObjectMetadata]("apiregistration.k8s.io/v1", "apiservices").named("APIService").with("status").
			refused("aggregated API servers"),

		builtin[appsv1.ControllerRevision]("apps/v1", "controllerrevisions", Namespaced),
		builtin[appsv1.DaemonSet]("apps/v1", "daemonsets", workload).short("ds").in("all").with("status"),
		builtin[appsv1.Deployment]("apps/v1", "deployments", workload).short("deploy").scalable(),
		builtin[appsv1.ReplicaSet]("apps/v1", "replicasets", workload).short("rs").scalable(),
		builtin[appsv1.StatefulSet]("apps/v1", "statefulsets", workload).short("sts").scalable(),

		builtin[eventsv1.Event]("events.k8s.io/v1", "events", Namespaced|CreatedByUpdate|Uncollected).short("ev").storedAs(Event),

		builtin[authenticationv1.SelfSubjectReview]("authentication.k8s.io/v1", "selfsubjectreviews", CreateOnly),
		builtin[authenticationv1.TokenReview]("authentication.k8s.io/v1", "tokenreviews", CreateOnly),
		builtin[authorizationv1.SelfSubjectAccessReview](authorization, "selfsubjectaccessreviews", CreateOnly),
		builtin[authorizationv1.LocalSubjectAccessReview](authorization, "localsubjectaccessreviews", Namespaced|CreateOnly),
		builtin[authorizationv1.SelfSubjectRulesReview](authorization, "selfsubjectrulesreviews", CreateOnly),
		builtin[authorizationv1.SubjectAccessReview](authorization, "subjectaccessreviews", CreateOnly),

		builtin[autoscalingv2.HorizontalPodAutoscaler]("autoscaling/v2", "horizontalpodautoscalers", Namespaced).
			short("hpa").in("all").with("status"),
		builtin[autoscalingv1.HorizontalPodAutoscaler]("autoscaling/v1", "horizontalpodautoscalers", Namespaced).
			short("hpa").in("all").with("status").refused("autoscaling/v1 autoscalers (it serves autoscaling/v2)"),

		builtin[batchv1.CronJob]("batch/v1", "cronjobs", workload).short("cj").in("all").with("status"),
		builtin[batchv1.Job]("batch/v1", "jobs", workload|OrphansByDefault).in("all").with("status"),

		builtin[certificatesv1.CertificateSigningRequest]("certificates.k8s.io/v1", "certificatesigningrequests", 0).
			short("csr").with("approval", "status"),

		IngressClass,
		builtin[networkingv1.Ingress](networking, "ingresses", workload).short("ing").with("status"),
		builtin[networkingv1.IPAddress](networking, "ipaddresses", 0).short("ip"),
		builtin[networkingv1.NetworkPolicy](networking, "networkpolicies", workload).short("netpol"),
		builtin[networkingv1.ServiceCIDR](networking, "servicecidrs", 0).with("status"),

		DisruptionBudget,

		builtin[rbacv1.ClusterRole](rbac, "clusterroles", CreatedByUpdate),
		builtin[rbacv1.ClusterRoleBinding](rbac, "clusterrolebindings", CreatedByUpdate),
		builtin[rbacv1.Role](rbac, "roles", Namespaced|CreatedByUpdate),
		builtin[rbacv1.RoleBinding](rbac, "rolebindings", Namespaced|CreatedByUpdate),

		StorageClass,
		builtin[storagev1.CSIDriver](storage, "csidrivers", NeedsVersion|ReturnsDeleted),
		builtin[storagev1.CSINode](storage, "csinodes", NeedsVersion|ReturnsDeleted),
		builtin[storagev1.CSIStorageCapacity](storage, "csistoragecapacities", Namespaced|NeedsVersion),
		builtin[storagev1.VolumeAttachment](storage, "volumeattachments", NeedsVersion|ReturnsDeleted).with("status"),
		builtin[storagev1.VolumeAttributesClass](storage, "volumeattributesclasses", ReturnsDeleted).short("vac"),

		MutatingWebhooks, ValidatingWebhooks, Policy, PolicyBinding, Definition, PriorityClass,

		builtin[coordinationv1.Lease]("coordination.k8s.io/v1", "leases", Namespaced|CreatedByUpdate|NeedsVersion),
		RuntimeClass,
		builtin[discoveryv1.EndpointSlice]("discovery.k8s.io/v1", "endpointslices", workload),

		builtin[resourcev1.DeviceClass](resources, "deviceclasses", Generation|ReturnsDeleted),
		builtin[resourcev1.ResourceClaim](resources, "resourceclaims", Namespaced|ReturnsDeleted).with("status"),
		builtin[resourcev1.ResourceClaimTemplate](resources, "resourceclaimtemplates", Namespaced|ReturnsDeleted),
		builtin[resourcev1.ResourceSlice](resources, "resourceslices", Generation|ReturnsDeleted),

		builtin[flowcontrolv1.FlowSchema](flowcontrol, "flowschemas", Generation).with("status"),
		builtin[flowcontrolv1.PriorityLevelConfiguration](flowcontrol, "prioritylevelconfigurations", Generation).with("status"),
	}
}

func builtin[T any](apiVersion, resource string, traits Trait) *Kind {
	goType := reflect.TypeFor[T]()
	k := &Kind{GroupVersionKind: schema.FromAPIVersionAndKind(apiVersion, ""), Resource: resource, Traits: traits}
	k.Storage, k.Rules = k, newTypedRules(k, goType)
	return k.named(goType.Name())
}

func extension[T any](apiVersion, resource string) *Kind {
	return builtin[T](apiVersion, resource, Generation|NeedsVersion).in("api-extensions")
}

func (k *Kind) named(kind string) *Kind {
	k.Kind, k.ListKind, k.Singular = kind, kind+"List", strings.ToLower(kind)
	return k
}

func (k *Kind) short(names ...string) *Kind       { k.ShortNames = names; return k }
func (k *Kind) in(category string) *Kind          { k.Categories = []string{category}; return k }
func (k *Kind) with(subresources ...string) *Kind { k.Subresources = subresources; return k }
func (k *Kind) refused(feature string) *Kind      { k.Refused = feature; return k }
func (k *Kind) storedAs(storage *Kind) *Kind      { k.Storage = storage; return k }

func (k *Kind) scalable() *Kind {
	k.Scale = ScalePaths{
		Spec: []string{"spec", "replicas"}, Status: []string{"status", "replicas"}, Selector: []string{"spec", "selector"},
	}
	return k.in("all").with("scale", "status")
}
