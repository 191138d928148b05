package standin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// serviceWatch has a Service synced when it changes, or one of its pods does. Both kinds of endpoints begin with that.
type serviceWatch struct {
	*client
	services *queue
	// triggers holds the time of the first change that has yet to be written, if that change has a time.
	triggers map[key]time.Time
	// syncing tells the stand-in's own writes from those of others.
	syncing bool
}

func watchServices(c *client, sync func(context.Context, key) error) *serviceWatch {
	w := &serviceWatch{client: c, triggers: map[key]time.Time{}}
	w.services = c.queue(func(ctx context.Context, k key) error {
		w.syncing = true
		defer func() { w.syncing = false }()
		err := sync(ctx, k)
		if err == nil {
			delete(w.triggers, k)
		}
		return err
	})
	return w
}

func (w *serviceWatch) observeServicesAndPods(c change) {
	switch now := c.object.(type) {
	case *corev1.Service:
		w.services.now(keyOf(now))
		if c.old == nil {
			w.trigger(now, now.CreationTimestamp.Time)
		}
	case *corev1.Pod:
		services := w.byName[scope{kindOf((*corev1.Service)(nil)).GroupKind(), now.Namespace}]
		old, _ := c.old.(*corev1.Pod)
		if len(services) == 0 || !hasAddress(old) && !hasAddress(now) || !c.gone && old != nil && sameEndpoint(old, now) {
			return
		}
		for _, service := range sortedWhere(services, func(s *corev1.Service) bool { return selects(s, now) || selects(s, old) }) {
			w.services.now(keyOf(service))
			if c := podCondition(now, corev1.PodReady); c != nil && (old == nil || ready(old) != ready(now)) {
				w.trigger(service, c.LastTransitionTime.Time)
			}
		}
	}
}

func (w *serviceWatch) trigger(service *corev1.Service, at time.Time) {
	if _, earlier := w.triggers[keyOf(service)]; !earlier {
		w.triggers[keyOf(service)] = at
	}
}

// withTrigger returns a copy of annotations that says when the change came about that is being written.
func (w *serviceWatch) withTrigger(annotations map[string]string, service key) map[string]string {
	annotations = copyOf(annotations)
	delete(annotations, corev1.EndpointsLastChangeTriggerTime)
	if at, ok := w.triggers[service]; ok {
		annotations[corev1.EndpointsLastChangeTriggerTime] = at.UTC().Format(time.RFC3339)
	}
	return annotations
}

// copyOf never returns nil.
func copyOf(texts map[string]string) map[string]string {
	copied := make(map[string]string, len(texts))
	maps.Copy(copied, texts)
	return copied
}

func hasAddress(pod *corev1.Pod) bool { return pod != nil && pod.Status.PodIP != "" && !ended(pod) }

func sameEndpoint(a, b *corev1.Pod) bool {
	return hasAddress(a) == hasAddress(b) && ready(a) == ready(b) && (a.DeletionTimestamp == nil) == (b.DeletionTimestamp == nil) &&
		slices.Equal(a.Status.PodIPs, b.Status.PodIPs) && maps.Equal(a.Labels, b.Labels)
}

// followsPods reports whether the control plane keeps a Service's endpoints.
func followsPods(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

func selects(service *corev1.Service, pod *corev1.Pod) bool {
	return pod != nil && followsPods(service) && labels.ValidatedSetSelector(service.Spec.Selector).Matches(labels.Set(pod.Labels))
}

// podsBehind returns the pods of a Service that have an address, by name.
func (w *world) podsBehind(service *corev1.Service) []*corev1.Pod {
	return sortedWhere(w.byName[scope{kindOf((*corev1.Pod)(nil)).GroupKind(), service.Namespace}], func(pod *corev1.Pod) bool {
		return hasAddress(pod) && selects(service, pod)
	})
}

func headless(service *corev1.Service) bool { return service.Spec.ClusterIP == corev1.ClusterIPNone }

// endpointLabels returns a Service's own labels, and whether it is headless.
func endpointLabels(service *corev1.Service) map[string]string {
	all := copyOf(service.Labels)
	delete(all, corev1.IsHeadlessService)
	if headless(service) {
		all[corev1.IsHeadlessService] = ""
	}
	return all
}

func familiesOf(service *corev1.Service) []corev1.IPFamily {
	if len(service.Spec.IPFamilies) == 0 {
		return []corev1.IPFamily{corev1.IPv4Protocol}
	}
	return service.Spec.IPFamilies
}

func familyOf(ip string) corev1.IPFamily {
	if strings.Contains(ip, ":") {
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

// addressOf returns "" if the pod has none of that family.
func addressOf(pod *corev1.Pod, family corev1.IPFamily) string {
	for _, address := range pod.Status.PodIPs {
		if familyOf(address.IP) == family {
			return address.IP
		}
	}
	return ""
}

// hostnameIn returns the name that a pod has under a Service's, if any.
func hostnameIn(service *corev1.Service, pod *corev1.Pod) string {
	if pod.Spec.Subdomain != service.Name {
		return ""
	}
	return pod.Spec.Hostname
}

func podReference(pod *corev1.Pod) *corev1.ObjectReference {
	return &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID}
}

// portsOn returns a Service's ports with the numbers that they have on a pod. It leaves out names that the pod does not declare.
func portsOn(service *corev1.Service, pod *corev1.Pod) []corev1.EndpointPort {
	var ports []corev1.EndpointPort
	for _, port := range service.Spec.Ports {
		number := cmp.Or(port.TargetPort.IntVal, port.Port)
		if port.TargetPort.Type == intstr.String {
			declared := lastingPorts(pod)
			i := slices.IndexFunc(declared, func(p corev1.ContainerPort) bool {
				return p.Name == port.TargetPort.StrVal && p.Protocol == port.Protocol
			})
			if i < 0 {
				continue
			}
			number = declared[i].ContainerPort
		}
		ports = append(ports, corev1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
	}
	return ports
}

// lastingPorts returns the ports of a pod's containers, and then those of its sidecars.
func lastingPorts(pod *corev1.Pod) []corev1.ContainerPort {
	var ports []corev1.ContainerPort
	for i := range pod.Spec.Containers {
		ports = append(ports, pod.Spec.Containers[i].Ports...)
	}
	for i := range pod.Spec.InitContainers {
		if c := &pod.Spec.InitContainers[i]; ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			ports = append(ports, c.Ports...)
		}
	}
	return ports
}
