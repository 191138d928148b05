package defaults

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func service(s *corev1.Service) {
	spec := &s.Spec
	value(&spec.Type, corev1.ServiceTypeClusterIP)
	value(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		pointer(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		pointer(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		pointer(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	} else {
		spec.SessionAffinityConfig = nil
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		value(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort == intstr.FromInt32(0) || port.TargetPort == intstr.FromString("") {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if spec.Type == corev1.ServiceTypeExternalName {
		return
	}
	pointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	if spec.Type != corev1.ServiceTypeClusterIP || len(spec.ExternalIPs) > 0 {
		value(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		pointer(&spec.AllocateLoadBalancerNodePorts, true)
		for i := range s.Status.LoadBalancer.Ingress {
			if ingress := &s.Status.LoadBalancer.Ingress[i]; ingress.IP != "" {
				pointer(&ingress.IPMode, corev1.LoadBalancerIPModeVIP)
			}
		}
	}
}

func endpoints(e *corev1.Endpoints) { //nolint:staticcheck // Still served.
	for _, subset := range e.Subsets {
		for i := range subset.Ports {
			value(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
}

func secret(s *corev1.Secret) {
	value(&s.Type, corev1.SecretTypeOpaque)
	for key, text := range s.StringData {
		if s.Data == nil {
			s.Data = map[string][]byte{}
		}
		s.Data[key] = []byte(text)
	}
	s.StringData = nil
}

func node(n *corev1.Node) {
	if n.Status.Allocatable == nil {
		n.Status.Allocatable = n.Status.Capacity.DeepCopy()
	}
	switch spec := &n.Spec; {
	case spec.PodCIDR != "" && (len(spec.PodCIDRs) == 0 || spec.PodCIDRs[0] != spec.PodCIDR):
		spec.PodCIDRs = []string{spec.PodCIDR}
	case len(spec.PodCIDRs) > 0:
		value(&spec.PodCIDR, spec.PodCIDRs[0])
	}
}

func claim(c *corev1.PersistentVolumeClaim) {
	value(&c.Status.Phase, corev1.ClaimPending)
	pointer(&c.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
}

func limitRange(r *corev1.LimitRange) {
	for i := range r.Spec.Limits {
		if item := &r.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
			fillResources(&item.Default, item.Max)
			fillResources(&item.DefaultRequest, item.Default)
			fillResources(&item.DefaultRequest, item.Min)
		}
	}
}

func networkPolicy(spec *networkingv1.NetworkPolicySpec) {
	ports := func(ports []networkingv1.NetworkPolicyPort) {
		for i := range ports {
			pointer(&ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	for _, rule := range spec.Ingress {
		ports(rule.Ports)
	}
	for _, rule := range spec.Egress {
		ports(rule.Ports)
	}
	if len(spec.PolicyTypes) == 0 {
		spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(spec.Egress) > 0 {
			spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
}

func roleBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	value(&role.APIGroup, rbacv1.GroupName)
	for i := range subjects {
		if subject := &subjects[i]; subject.Kind == rbacv1.UserKind || subject.Kind == rbacv1.GroupKind {
			value(&subject.APIGroup, rbacv1.GroupName)
		}
	}
}

func csiDriver(spec *storagev1.CSIDriverSpec) {
	pointer(&spec.AttachRequired, true)
	pointer(&spec.PodInfoOnMount, false)
	pointer(&spec.StorageCapacity, false)
	pointer(&spec.RequiresRepublish, false)
	pointer(&spec.SELinuxMount, false)
	pointer(&spec.FSGroupPolicy, storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
	if len(spec.VolumeLifecycleModes) == 0 {
		spec.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
	}
}

func mutatingWebhooks(hooks []admissionv1.MutatingWebhook) {
	for i := range hooks {
		hook := &hooks[i]
		pointer(&hook.FailurePolicy, admissionv1.Fail)
		pointer(&hook.TimeoutSeconds, 10)
		pointer(&hook.ReinvocationPolicy, admissionv1.NeverReinvocationPolicy)
		matchEverything(&hook.MatchPolicy, &hook.NamespaceSelector, &hook.ObjectSelector)
		webhookTarget(hook.ClientConfig.Service, hook.Rules)
	}
}

func validatingWebhooks(hooks []admissionv1.ValidatingWebhook) {
	for i := range hooks {
		hook := &hooks[i]
		pointer(&hook.FailurePolicy, admissionv1.Fail)
		pointer(&hook.TimeoutSeconds, 10)
		matchEverything(&hook.MatchPolicy, &hook.NamespaceSelector, &hook.ObjectSelector)
		webhookTarget(hook.ClientConfig.Service, hook.Rules)
	}
}

func webhookTarget(service *admissionv1.ServiceReference, rules []admissionv1.RuleWithOperations) {
	if service != nil {
		pointer(&service.Port, 443)
	}
	for i := range rules {
		pointer(&rules[i].Scope, admissionv1.AllScopes)
	}
}

func matchEverything(policy **admissionv1.MatchPolicyType, namespaces, objects **metav1.LabelSelector) {
	pointer(policy, admissionv1.Equivalent)
	pointer(namespaces, metav1.LabelSelector{})
	pointer(objects, metav1.LabelSelector{})
}

func matchResources(match *admissionv1.MatchResources) {
	if match == nil {
		return
	}
	matchEverything(&match.MatchPolicy, &match.NamespaceSelector, &match.ObjectSelector)
	for _, rules := range [][]admissionv1.NamedRuleWithOperations{match.ResourceRules, match.ExcludeResourceRules} {
		for i := range rules {
			pointer(&rules[i].Scope, admissionv1.AllScopes)
		}
	}
}
