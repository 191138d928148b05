package podnet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/podfacts"
)

// An endpoint is one address behind a Service.
type endpoint struct {
	ip string
	// hostname is its name under the Service's.
	hostname string
	// ports are by the name of the Service's port.
	ports map[string]int32
	// draining says that it is not ready only because it is being deleted.
	ready, draining bool
}

// endpointsOf returns what the EndpointSlices of a Service would hold. It needs the mutex.
func (n *Network) endpointsOf(service *corev1.Service) (all []endpoint) {
	if len(service.Spec.Selector) == 0 {
		all = n.writtenEndpoints(service)
	} else {
		selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
		for _, pod := range n.pods.where(func(pod *corev1.Pod) bool {
			return pod.Namespace == service.Namespace && selector.Matches(labels.Set(pod.Labels))
		}) {
			if pod.Status.PodIP != "" && !podfacts.Ended(pod) {
				all = append(all, podEndpoint(service, pod))
			}
		}
	}
	for i, e := range all {
		all[i].hostname = cmp.Or(e.hostname, strings.ReplaceAll(e.ip, ".", "-"))
	}
	return all
}

func podEndpoint(service *corev1.Service, pod *corev1.Pod) endpoint {
	serving, deleted := isReady(pod), pod.DeletionTimestamp != nil
	e := endpoint{
		ip: pod.Status.PodIP, ports: map[string]int32{},
		ready: serving && !deleted || service.Spec.PublishNotReadyAddresses, draining: serving && deleted,
	}
	if pod.Spec.Subdomain == service.Name {
		e.hostname = pod.Spec.Hostname
	}
	for _, port := range service.Spec.Ports {
		if number := targetPort(pod, port); number != 0 {
			e.ports[port.Name] = number
		}
	}
	return e
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// targetPort returns zero for a name that the pod does not have.
func targetPort(pod *corev1.Pod, port corev1.ServicePort) int32 {
	if port.TargetPort.Type == intstr.Int {
		return cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, declared := range c.Ports {
			if declared.Name == port.TargetPort.StrVal && declared.Protocol == port.Protocol {
				return declared.ContainerPort
			}
		}
	}
	return 0
}

// writtenEndpoints are those of a Service with no selector, which somebody keeps by hand.
func (n *Network) writtenEndpoints(service *corev1.Service) (all []endpoint) {
	for _, slice := range n.slices.where(func(s *discoveryv1.EndpointSlice) bool {
		return s.Namespace == service.Namespace && s.Labels[discoveryv1.LabelServiceName] == service.Name
	}) {
		ports := map[string]int32{}
		for _, port := range slice.Ports {
			ports[ptr.Deref(port.Name, "")] = ptr.Deref(port.Port, 0)
		}
		for _, e := range slice.Endpoints {
			if is := e.Conditions; len(e.Addresses) > 0 {
				all = append(all, endpoint{
					ip: e.Addresses[0], hostname: ptr.Deref(e.Hostname, ""), ports: ports,
					ready: ptr.Deref(is.Ready, true), draining: ptr.Deref(is.Serving, true) && ptr.Deref(is.Terminating, false),
				})
			}
		}
	}
	legacy := n.endpoints[keyOf(service)]
	if legacy == nil || len(all) > 0 { // A real control plane has mirrored it.
		return all
	}
	for _, subset := range legacy.Subsets {
		ports := map[string]int32{}
		for _, port := range subset.Ports {
			ports[port.Name] = port.Port
		}
		for _, address := range subset.Addresses {
			all = append(all, endpoint{ip: address.IP, hostname: address.Hostname, ports: ports, ready: true})
		}
	}
	return all
}

// balance picks the address behind a Service's port for one connection, and returns "" if there is none. Like kube-proxy,
// it falls back on pods that are being deleted. It needs the mutex.
func (n *Network) balance(service *corev1.Service, port corev1.ServicePort) (ip string, number int32) {
	all := n.endpointsOf(service)
	usable := slices.DeleteFunc(slices.Clone(all), func(e endpoint) bool { return !e.ready || e.ports[port.Name] == 0 })
	if len(usable) == 0 {
		usable = slices.DeleteFunc(all, func(e endpoint) bool { return !e.draining || e.ports[port.Name] == 0 })
	}
	if len(usable) == 0 {
		return "", 0
	}
	e := n.oneOf(service, usable)
	return e.ip, e.ports[port.Name]
}

// oneOf lets the seed choose among a Service's endpoints. It needs the mutex.
func (n *Network) oneOf(service *corev1.Service, endpoints []endpoint) endpoint {
	if service.Spec.SessionAffinity != corev1.ServiceAffinityClientIP {
		n.balanced[service.Name]++
	}
	return endpoints[ordering.Hash(n.o.Seed, fmt.Sprint(service.Name, " ", n.balanced[service.Name]))%uint64(len(endpoints))]
}
