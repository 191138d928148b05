package standin

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type endpointSlice = discoveryv1.EndpointSlice

// endpointGroups are slices of any length, one for each family of addresses and set of ports.
type endpointGroups []*endpointSlice

// group returns the slice for these, and adds it if need be.
func (g *endpointGroups) group(family corev1.IPFamily, ports []corev1.EndpointPort) *endpointSlice {
	wanted := &endpointSlice{AddressType: discoveryv1.AddressType(family)}
	for _, port := range ports {
		wanted.Ports = append(wanted.Ports, discoveryv1.EndpointPort{
			Name: &port.Name, Port: &port.Port, Protocol: &port.Protocol, AppProtocol: port.AppProtocol,
		})
	}
	if i := slices.IndexFunc(*g, func(s *endpointSlice) bool { return sameGroup(s, wanted) }); i >= 0 {
		return (*g)[i]
	}
	*g = append(*g, wanted)
	return wanted
}

func sameGroup(a, b *endpointSlice) bool {
	return a.AddressType == b.AddressType && equality.Semantic.DeepEqual(a.Ports, b.Ports)
}

// slicesOf returns those that one manager keeps for a Service.
func (w *world) slicesOf(service key, manager string) []*endpointSlice {
	return sortedWhere(w.byName[scope{kindOf((*endpointSlice)(nil)).GroupKind(), service.Namespace}], func(s *endpointSlice) bool {
		return s.Labels[discoveryv1.LabelServiceName] == service.Name && s.Labels[discoveryv1.LabelManagedBy] == manager &&
			!w.terminating(s)
	})
}

// serviceOf returns the Service that an object is a slice of, if that manager keeps it.
func serviceOf(o object, manager string) (key, bool) {
	s, ok := o.(*endpointSlice)
	if !ok || s.Labels[discoveryv1.LabelManagedBy] != manager {
		return key{}, false
	}
	return key{Namespace: s.Namespace, Name: s.Labels[discoveryv1.LabelServiceName]}, true
}

// A slicing is the EndpointSlices that one manager wants a Service to have.
type slicing struct {
	manager string
	// owner has the Service's name.
	owner               object
	labels, annotations map[string]string
	groups              endpointGroups
	// size is the most endpoints in one slice.
	size int
}

// A portion is the part of a group that goes in one slice. stored is nil if that is yet to be chosen or made.
type portion struct {
	group     *endpointSlice
	endpoints []discoveryv1.Endpoint
	stored    *endpointSlice
}

func endpointID(e discoveryv1.Endpoint) string {
	id := e.Addresses[0]
	if e.TargetRef != nil {
		id += " " + e.TargetRef.Name
	}
	return id
}

// cutUp makes portions of a group. An endpoint stays in the slice that it is in, since a reader could miss one that moved.
func (s slicing) cutUp(group *endpointSlice, stored []*endpointSlice) []portion {
	unplaced := make(map[string]discoveryv1.Endpoint, len(group.Endpoints))
	for _, e := range group.Endpoints {
		unplaced[endpointID(e)] = e
	}
	var portions []portion
	take := func(to *portion, candidate discoveryv1.Endpoint) {
		if e, ok := unplaced[endpointID(candidate)]; ok {
			to.endpoints = append(to.endpoints, e)
			delete(unplaced, endpointID(e))
		}
	}
	for _, slice := range filter(stored, func(slice *endpointSlice) bool { return sameGroup(slice, group) }) {
		kept := portion{group: group, stored: slice}
		for _, e := range slice.Endpoints {
			take(&kept, e)
		}
		if len(kept.endpoints) > 0 {
			portions = append(portions, kept)
		}
	}
	for _, e := range group.Endpoints {
		if _, ok := unplaced[endpointID(e)]; !ok {
			continue
		}
		i := slices.IndexFunc(portions, func(other portion) bool { return len(other.endpoints) < s.size })
		if i < 0 {
			i, portions = len(portions), append(portions, portion{group: group})
		}
		take(&portions[i], e)
	}
	if len(portions) == 0 {
		return []portion{{group: group}}
	}
	return portions
}

// writeSlices brings a Service's slices in line. One that is no longer needed is used again before another is made.
func (c *client) writeSlices(ctx context.Context, s slicing) error {
	s.labels[discoveryv1.LabelServiceName], s.labels[discoveryv1.LabelManagedBy] = s.owner.GetName(), s.manager
	spare := c.slicesOf(keyOf(s.owner), s.manager)
	own := filter(spare, func(slice *endpointSlice) bool { return metav1.IsControlledBy(slice, s.owner) })
	var portions []portion
	for _, group := range s.groups {
		portions = append(portions, s.cutUp(group, own)...)
	}
	spare = filter(spare, func(slice *endpointSlice) bool {
		return !slices.ContainsFunc(portions, func(one portion) bool { return one.stored == slice })
	})
	for _, one := range portions {
		if i := slices.IndexFunc(spare, func(slice *endpointSlice) bool {
			return one.stored == nil && slice.AddressType == one.group.AddressType && slices.Contains(own, slice)
		}); i >= 0 {
			one.stored = spare[i]
			spare = slices.Delete(spare, i, i+1)
		}
		if err := c.writePortion(ctx, s, one); err != nil {
			return err
		}
	}
	return c.deleteSlices(ctx, spare)
}

func (c *client) writePortion(ctx context.Context, s slicing, one portion) error {
	api, stored := c.api().DiscoveryV1().EndpointSlices(s.owner.GetNamespace()), one.stored
	wanted := &endpointSlice{
		ObjectMeta:  metav1.ObjectMeta{GenerateName: s.owner.GetName() + "-", OwnerReferences: controlledBy(s.owner)},
		AddressType: one.group.AddressType, Ports: one.group.Ports, Endpoints: one.endpoints,
	}
	if stored != nil {
		wanted.ObjectMeta = *stored.ObjectMeta.DeepCopy()
	}
	wanted.Labels, wanted.Annotations = s.labels, s.annotations
	switch {
	case stored == nil && s.owner.GetDeletionTimestamp() != nil:
		return nil
	case stored == nil:
		return unlessNamespaceIsGoing(c.keep(api.Create(ctx, wanted, metav1.CreateOptions{})))
	case sameGroup(stored, wanted) && equality.Semantic.DeepEqual(stored.Endpoints, wanted.Endpoints) &&
		maps.Equal(stored.Labels, wanted.Labels) && maps.Equal(withoutTrigger(stored.Annotations), withoutTrigger(wanted.Annotations)):
		return nil
	}
	return c.keep(api.Update(ctx, wanted, metav1.UpdateOptions{}))
}

func withoutTrigger(annotations map[string]string) map[string]string {
	annotations = copyOf(annotations)
	delete(annotations, corev1.EndpointsLastChangeTriggerTime)
	return annotations
}

func (c *client) deleteSlices(ctx context.Context, unwanted []*endpointSlice) error {
	for _, slice := range unwanted {
		if err := c.delete(ctx, slice, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}
