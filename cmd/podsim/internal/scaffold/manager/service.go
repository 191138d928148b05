package manager

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/webhooks"
)

// PortBehind returns the number of the container's port to which a port of a Service leads, or "" if that leads elsewhere.
// exists says whether the Service is among the objects.
func (c *Container) PortBehind(callee webhooks.Callee, port int, objects []manifest.Object) (number string, exists bool) {
	at := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.GetKind() == "Service" && o.GetName() == callee.Service })
	if at < 0 {
		return "", false
	}
	var service corev1.Service
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(objects[at].Object, &service); err != nil ||
		len(service.Spec.Selector) == 0 || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(c.pod.Labels)) {
		return "", true
	}
	for _, offered := range service.Spec.Ports {
		if int(offered.Port) == port {
			return c.number(cmp.Or(offered.TargetPort, intstr.FromInt32(offered.Port))), true
		}
	}
	return "", true
}

// number returns that of a port of the pod, or "" if it has none of that name or the port is another container's.
func (c *Container) number(port intstr.IntOrString) string {
	for _, container := range c.pod.Spec.Containers {
		for _, declared := range container.Ports {
			if port != intstr.FromInt32(declared.ContainerPort) && port != intstr.FromString(declared.Name) {
				continue
			}
			if container.Name != c.Name {
				return ""
			}
			return strconv.Itoa(int(declared.ContainerPort))
		}
	}
	if port.Type == intstr.String {
		return ""
	}
	return port.String()
}
