package standin

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/upkeep"
)

const (
	sliceSize = 100
	// repairDelay is how long another's change to a slice stands.
	repairDelay = time.Second
)

// sliceKeeper keeps the EndpointSlices of each Service that has a selector.
type sliceKeeper struct{ *serviceWatch }

func newEndpointSlices(c *client) observer {
	s := &sliceKeeper{}
	s.serviceWatch = watchServices(c, s.sync)
	return func(c change) {
		s.observeServicesAndPods(c)
		for _, version := range []object{c.object, c.old} {
			k, ok := serviceOf(version, upkeep.SliceController)
			if ok && !s.syncing && get[*corev1.Service](s.world, k.Namespace, k.Name) != nil {
				s.services.at(k, time.Now().Add(repairDelay))
			}
		}
	}
}

// sync leaves the slices of a deleted Service to the garbage collector.
func (s *sliceKeeper) sync(ctx context.Context, k key) error {
	service := get[*corev1.Service](s.world, k.Namespace, k.Name)
	if service == nil || !followsPods(service) {
		return nil
	}
	wanted := slicing{
		manager: upkeep.SliceController, owner: service, size: sliceSize,
		labels: endpointLabels(service), annotations: s.withTrigger(nil, k),
	}
	pods := s.podsBehind(service)
	for _, family := range familiesOf(service) {
		before := len(wanted.groups)
		for _, pod := range pods {
			ip, node := addressOf(pod, family), get[*corev1.Node](s.world, "", pod.Spec.NodeName)
			if ip != "" && (node != nil || service.Spec.PublishNotReadyAddresses) {
				group := wanted.groups.group(family, portsOn(service, pod))
				group.Endpoints = append(group.Endpoints, endpointOf(service, pod, ip, node))
			}
		}
		if len(wanted.groups) == before { // An empty slice says that the Service has been seen.
			wanted.groups.group(family, nil)
		}
	}
	return s.writeSlices(ctx, wanted)
}

func endpointOf(service *corev1.Service, pod *corev1.Pod, ip string, node *corev1.Node) discoveryv1.Endpoint {
	serving, terminating := ready(pod), pod.DeletionTimestamp != nil
	e := discoveryv1.Endpoint{
		Addresses: []string{ip}, TargetRef: podReference(pod), NodeName: unlessEmpty(pod.Spec.NodeName),
		Hostname: unlessEmpty(hostnameIn(service, pod)),
		Conditions: discoveryv1.EndpointConditions{
			Ready: new(serving && !terminating || service.Spec.PublishNotReadyAddresses), Serving: &serving, Terminating: &terminating,
		},
	}
	if node != nil {
		e.Zone = unlessEmpty(node.Labels[corev1.LabelTopologyZone])
	}
	if *e.Conditions.Ready {
		e.Hints = hintsFor(e, ptr.Deref(service.Spec.TrafficDistribution, ""))
	}
	return e
}

func hintsFor(e discoveryv1.Endpoint, distribution string) *discoveryv1.EndpointHints {
	var hints discoveryv1.EndpointHints
	if e.Zone != nil && slices.Contains([]string{"PreferClose", "PreferSameZone", "PreferSameNode"}, distribution) {
		hints.ForZones = []discoveryv1.ForZone{{Name: *e.Zone}}
	}
	if e.NodeName != nil && distribution == corev1.ServiceTrafficDistributionPreferSameNode {
		hints.ForNodes = []discoveryv1.ForNode{{Name: *e.NodeName}}
	}
	if hints.ForZones == nil && hints.ForNodes == nil {
		return nil
	}
	return &hints
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
