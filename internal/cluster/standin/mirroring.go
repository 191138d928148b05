package standin

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/upkeep"
)

// leaderRecord marks Endpoints that are a lock.
const leaderRecord = "control-plane.alpha.kubernetes.io/leader"

// mirror copies the Endpoints that somebody keeps for a Service with no selector into EndpointSlices.
type mirror struct {
	*client
	services *queue
}

func newMirror(c *client) observer {
	m := &mirror{client: c}
	m.services = c.queue(m.sync)
	return m.observe
}

func (m *mirror) observe(c change) {
	switch c.object.(type) {
	case *corev1.Service, *legacyEndpoints:
		if k := keyOf(c); m.source(k) != nil || c.old != nil && len(m.slicesOf(k, upkeep.MirrorController)) > 0 {
			m.services.now(k)
		}
	case *endpointSlice:
		for _, version := range []object{c.object, c.old} {
			if k, ok := serviceOf(version, upkeep.MirrorController); ok {
				m.services.now(k)
			}
		}
	}
}

// source returns the Endpoints to be mirrored, or nil.
func (m *mirror) source(k key) *legacyEndpoints {
	service, endpoints := get[*corev1.Service](m.world, k.Namespace, k.Name), get[*legacyEndpoints](m.world, k.Namespace, k.Name)
	if service == nil || len(service.Spec.Selector) > 0 || endpoints == nil ||
		endpoints.Labels[discoveryv1.LabelSkipMirror] == "true" || metav1.HasAnnotation(endpoints.ObjectMeta, leaderRecord) {
		return nil
	}
	return endpoints
}

func (m *mirror) sync(ctx context.Context, k key) error {
	source := m.source(k)
	if source == nil {
		return m.deleteSlices(ctx, m.slicesOf(k, upkeep.MirrorController))
	}
	wanted := slicing{
		manager: upkeep.MirrorController, owner: source, size: mostAddresses,
		labels: copyOf(source.Labels), annotations: withoutTrigger(source.Annotations),
	}
	delete(wanted.annotations, corev1.LastAppliedConfigAnnotation)
	for _, one := range source.Subsets {
		all := slices.Concat(one.Addresses, one.NotReadyAddresses)
		for i, address := range all[:min(len(all), mostAddresses)] {
			group := wanted.groups.group(familyOf(address.IP), one.Ports)
			group.Endpoints = append(group.Endpoints, discoveryv1.Endpoint{
				Addresses: []string{address.IP}, Conditions: discoveryv1.EndpointConditions{Ready: new(i < len(one.Addresses))},
				Hostname: unlessEmpty(address.Hostname), NodeName: address.NodeName, TargetRef: address.TargetRef,
			})
		}
	}
	return m.writeSlices(ctx, wanted)
}
