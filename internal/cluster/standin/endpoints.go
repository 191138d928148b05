package standin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/upkeep"
)

//nolint:staticcheck // The control plane still keeps them.
type (
	legacyEndpoints = corev1.Endpoints
	subset          = corev1.EndpointSubset
)

// mostAddresses is how many an Endpoints object holds.
const mostAddresses = 1000

// endpointsKeeper keeps the Endpoints of each Service that has a selector.
type endpointsKeeper struct{ *serviceWatch }

func newEndpoints(c *client) observer {
	e := &endpointsKeeper{}
	e.serviceWatch = watchServices(c, e.sync)
	return func(c change) {
		e.observeServicesAndPods(c)
		// As in a real cluster, an edit stands until the Service or one of its pods changes.
		if _, ok := c.object.(*legacyEndpoints); ok && c.gone && get[*corev1.Service](e.world, c.GetNamespace(), c.GetName()) != nil {
			e.services.now(keyOf(c))
		}
	}
}

func (e *endpointsKeeper) sync(ctx context.Context, k key) error {
	service, stored := get[*corev1.Service](e.world, k.Namespace, k.Name), get[*legacyEndpoints](e.world, k.Namespace, k.Name)
	switch {
	case service == nil && stored != nil: // Whoever made it.
		return e.delete(ctx, stored, metav1.DeleteOptions{})
	case service == nil || !followsPods(service):
		return nil
	}
	pods := filter(e.podsBehind(service), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil || service.Spec.PublishNotReadyAddresses
	})
	overCapacity := len(pods) > mostAddresses
	if overCapacity {
		pods = slices.Concat(filter(pods, ready), filter(pods, func(pod *corev1.Pod) bool { return !ready(pod) }))[:mostAddresses]
	}
	subsets, wantedLabels := subsetsOf(service, pods), endpointLabels(service)
	wantedLabels[upkeep.EndpointsManagedBy] = upkeep.EndpointsController
	wanted := &legacyEndpoints{ObjectMeta: metav1.ObjectMeta{Name: k.Name}}
	if stored != nil {
		if maps.Equal(stored.Labels, wantedLabels) && equality.Semantic.DeepEqual(stored.Subsets, subsets) &&
			metav1.HasAnnotation(stored.ObjectMeta, corev1.EndpointsOverCapacity) == overCapacity {
			return nil
		}
		wanted.ObjectMeta = *stored.ObjectMeta.DeepCopy()
	}
	wanted.Labels, wanted.Annotations, wanted.Subsets = wantedLabels, e.withTrigger(wanted.Annotations, k), subsets
	delete(wanted.Annotations, corev1.EndpointsOverCapacity)
	if overCapacity {
		wanted.Annotations[corev1.EndpointsOverCapacity] = "truncated"
	}
	api := e.api().CoreV1().Endpoints(k.Namespace)
	if stored == nil {
		return unlessNamespaceIsGoing(e.keep(api.Create(ctx, wanted, metav1.CreateOptions{})))
	}
	return e.keep(api.Update(ctx, wanted, metav1.UpdateOptions{}))
}

// subsetsOf gives each port the pods that have it, and then joins the ports that have the same pods.
func subsetsOf(service *corev1.Service, pods []*corev1.Pod) []subset {
	var byPort []subset
	add := func(ports []corev1.EndpointPort, address corev1.EndpointAddress, isReady bool) {
		i := slices.IndexFunc(byPort, func(s subset) bool { return slices.EqualFunc(s.Ports, ports, samePort) })
		if i < 0 {
			i, byPort = len(byPort), append(byPort, subset{Ports: ports})
		}
		if isReady {
			byPort[i].Addresses = append(byPort[i].Addresses, address)
		} else {
			byPort[i].NotReadyAddresses = append(byPort[i].NotReadyAddresses, address)
		}
	}
	family := familiesOf(service)[0]
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(addressOf(a, family), addressOf(b, family)) })
	for _, pod := range pods {
		address := corev1.EndpointAddress{
			IP: addressOf(pod, family), Hostname: hostnameIn(service, pod), NodeName: new(pod.Spec.NodeName), TargetRef: podReference(pod),
		}
		isReady := ready(pod) || service.Spec.PublishNotReadyAddresses
		if address.IP == "" {
			continue
		}
		if len(service.Spec.Ports) == 0 {
			add(nil, address, isReady)
		}
		for _, port := range portsOn(service, pod) {
			add([]corev1.EndpointPort{port}, address, isReady)
		}
	}
	samePod := func(a, b corev1.EndpointAddress) bool { return a.TargetRef.UID == b.TargetRef.UID }
	var joined []subset
	for _, one := range byPort {
		if i := slices.IndexFunc(joined, func(s subset) bool {
			return slices.EqualFunc(s.Addresses, one.Addresses, samePod) &&
				slices.EqualFunc(s.NotReadyAddresses, one.NotReadyAddresses, samePod)
		}); i >= 0 {
			joined[i].Ports = append(joined[i].Ports, one.Ports...)
		} else {
			joined = append(joined, one)
		}
	}
	return joined
}

func samePort(a, b corev1.EndpointPort) bool {
	return a.Name == b.Name && a.Port == b.Port && a.Protocol == b.Protocol
}
