package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func (r *report) service(service, old *corev1.Service) {
	spec, clusterIPs := &service.Spec, specPath.Child("clusterIPs")
	oneOf(r, specPath.Child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	r.labels(selectorPath, spec.Selector)
	r.servicePorts(spec)
	switch headless := spec.ClusterIP == corev1.ClusterIPNone; {
	case spec.Type == corev1.ServiceTypeExternalName:
		r.name(specPath.Child("externalName"), strings.TrimSuffix(spec.ExternalName, "."), validation.IsDNS1123Subdomain)
		if spec.ClusterIP != "" {
			r.forbidden(clusterIPs, "may not be set for ExternalName services")
		}
	case !headless:
		r.require(specPath.Child("ports"), len(spec.Ports) > 0)
	case spec.Type != corev1.ServiceTypeClusterIP:
		r.invalid(clusterIPs.Index(0), spec.ClusterIP, "may not be set to 'None' for "+string(spec.Type)+" services")
	}
	external := spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer ||
		spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
	if spec.ExternalTrafficPolicy != "" && !external {
		r.invalid(specPath.Child("externalTrafficPolicy"), spec.ExternalTrafficPolicy, "may only be set for externally-accessible services")
	}
	if old != nil && old.Spec.ClusterIP != "" && spec.ClusterIP != old.Spec.ClusterIP && spec.Type != corev1.ServiceTypeExternalName {
		r.invalid(clusterIPs.Index(0), spec.ClusterIPs, "may not change once set")
	}
}

func (r *report) servicePorts(spec *corev1.ServiceSpec) {
	var names seen[string]
	var numbers seen[corev1.ServicePort]
	for i, port := range spec.Ports {
		at := specPath.Child("ports").Index(i)
		if len(spec.Ports) > 1 || port.Name != "" {
			r.name(at.Child("name"), port.Name, validation.IsDNS1123Label)
		}
		if port.Name != "" && names.again(port.Name) {
			r.add(field.Duplicate(at.Child("name"), port.Name))
		}
		if number := (corev1.ServicePort{Protocol: port.Protocol, Port: port.Port}); numbers.again(number) {
			r.add(field.Duplicate(at, number))
		}
		r.port(at.Child("port"), intstr.FromInt32(port.Port))
		r.port(at.Child("targetPort"), port.TargetPort)
		r.protocol(at, port.Protocol)
		if port.NodePort != 0 && spec.Type == corev1.ServiceTypeClusterIP {
			r.forbidden(at.Child("nodePort"), "may not be used when `type` is 'ClusterIP'")
		}
	}
}

func (r *report) ingress(spec *networkingv1.IngressSpec) {
	if spec.DefaultBackend == nil && len(spec.Rules) == 0 {
		r.invalid(specPath, spec.Rules, "either `defaultBackend` or `rules` must be specified")
	}
	for i, rule := range spec.Rules {
		at := specPath.Child("rules").Index(i)
		r.optionalName(at, "host", strings.TrimPrefix(rule.Host, "*."), validation.IsDNS1123Subdomain)
		if rule.HTTP == nil {
			continue
		}
		for j, path := range rule.HTTP.Paths {
			at := at.Child("http", "paths").Index(j)
			if r.require(at.Child("pathType"), path.PathType != nil) && !strings.HasPrefix(path.Path, "/") &&
				(path.Path != "" || *path.PathType != networkingv1.PathTypeImplementationSpecific) {
				r.invalid(at.Child("path"), path.Path, "must be an absolute path")
			}
		}
	}
}
