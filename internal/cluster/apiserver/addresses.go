package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

const (
	serviceRange                = "10.96.0.0/16"
	firstNodePort, numNodePorts = 30000, 2768
)

// addresses are the cluster IPs and node ports that stored Services hold.
type addresses struct {
	ips   map[string]bool
	ports map[int32]bool
}

func (a *addresses) track(event store.Event) {
	if a.ips == nil {
		a.ips, a.ports = map[string]bool{}, map[int32]bool{}
	}
	if event.Previous != nil {
		a.mark(event.Previous.Object.(*corev1.Service), false)
	}
	if event.Type != watch.Deleted {
		a.mark(event.Current.Object.(*corev1.Service), true)
	}
}

func (a *addresses) mark(service *corev1.Service, taken bool) {
	a.ips[service.Spec.ClusterIP] = taken
	for _, port := range nodePorts(&service.Spec) {
		a.ports[*port] = taken
	}
}

// lost reports whether another Service has taken an address that obj was given and old did not hold.
func (a *addresses) lost(obj kinds.Object, old *store.Version) bool {
	spec, before := &obj.(*corev1.Service).Spec, &corev1.ServiceSpec{}
	if old != nil {
		before = &old.Object.(*corev1.Service).Spec
	}
	if ip := spec.ClusterIP; ip != "" && ip != corev1.ClusterIPNone && ip != before.ClusterIP && a.ips[ip] {
		return true
	}
	return slices.ContainsFunc(nodePorts(spec), func(port *int32) bool {
		return *port != 0 && a.ports[*port] && !slices.ContainsFunc(nodePorts(before), func(held *int32) bool { return *held == *port })
	})
}

func nodePorts(spec *corev1.ServiceSpec) []*int32 {
	ports := []*int32{&spec.HealthCheckNodePort}
	for i := range spec.Ports {
		ports = append(ports, &spec.Ports[i].NodePort)
	}
	return ports
}

// allocate gives a Service the cluster IP and the node ports that its type needs, keeping those of
// old, if there is one.
func (s *Server) allocate(obj, old kinds.Object) error {
	spec, before := &obj.(*corev1.Service).Spec, &corev1.ServiceSpec{}
	if old != nil {
		before = &old.(*corev1.Service).Spec
		carryAddresses(spec, before)
	}
	err := s.allocateIP(spec, before)
	if err == nil {
		err = s.allocatePorts(spec, before)
	}
	if invalidField, ok := errors.AsType[*field.Error](err); ok {
		return invalid(kinds.Service.GroupKind(), obj.GetName(), field.ErrorList{invalidField})
	}
	return err
}

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func checksHealth(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

// carryAddresses keeps what an update left out, and drops what it left in but the new type can't have.
func carryAddresses(spec, before *corev1.ServiceSpec) {
	if spec.Type != corev1.ServiceTypeExternalName {
		spec.ClusterIP = cmp.Or(spec.ClusterIP, before.ClusterIP)
		spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, before.IPFamilyPolicy)
	} else if spec.ClusterIP == before.ClusterIP || spec.ClusterIP == "" {
		spec.ClusterIP, spec.ClusterIPs, spec.IPFamilies, spec.IPFamilyPolicy, spec.InternalTrafficPolicy = "", nil, nil, nil, nil
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		holds := func(p corev1.ServicePort) bool { return p.NodePort == port.NodePort }
		at := slices.IndexFunc(before.Ports, func(p corev1.ServicePort) bool { return p.Name == port.Name })
		if !hasNodePorts(spec) && slices.ContainsFunc(before.Ports, holds) {
			port.NodePort = 0
		} else if hasNodePorts(spec) && at >= 0 {
			port.NodePort = cmp.Or(port.NodePort, before.Ports[at].NodePort)
		}
	}
	if checksHealth(spec) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, before.HealthCheckNodePort)
	} else if spec.HealthCheckNodePort == before.HealthCheckNodePort {
		spec.HealthCheckNodePort = 0
	}
	if spec.Type != corev1.ServiceTypeLoadBalancer && before.Type == corev1.ServiceTypeLoadBalancer {
		spec.AllocateLoadBalancerNodePorts, spec.LoadBalancerClass = nil, nil
	}
	if !hasNodePorts(spec) && len(spec.ExternalIPs) == 0 && spec.ExternalTrafficPolicy == before.ExternalTrafficPolicy {
		spec.ExternalTrafficPolicy = ""
	}
}

func (s *Server) allocateIP(spec, before *corev1.ServiceSpec) error {
	if spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	policy, families := corev1.IPFamilyPolicySingleStack, []corev1.IPFamily{corev1.IPv4Protocol}
	if spec.ClusterIP == corev1.ClusterIPNone && len(spec.Selector) == 0 {
		policy = corev1.IPFamilyPolicyRequireDualStack
		if spec.IPFamilyPolicy == nil || *spec.IPFamilyPolicy != corev1.IPFamilyPolicySingleStack {
			families = append(families, corev1.IPv6Protocol)
		}
	} else if slices.Contains(spec.IPFamilies, corev1.IPv6Protocol) ||
		spec.IPFamilyPolicy != nil && *spec.IPFamilyPolicy == corev1.IPFamilyPolicyRequireDualStack &&
			spec.ClusterIP != corev1.ClusterIPNone {
		return field.Invalid(field.NewPath("spec", "ipFamilies"), spec.IPFamilies, "this cluster is not configured for dual-stack services")
	}
	spec.IPFamilyPolicy, spec.IPFamilies = cmp.Or(spec.IPFamilyPolicy, &policy), families
	err := s.claimIP(spec, before.ClusterIP)
	spec.ClusterIPs = []string{spec.ClusterIP}
	return err
}

func (s *Server) claimIP(spec *corev1.ServiceSpec, held string) error {
	reject := func(why string) error {
		return field.Invalid(field.NewPath("spec", "clusterIPs"), []string{spec.ClusterIP},
			"failed to allocate IP "+spec.ClusterIP+": "+why)
	}
	switch ip, err := netip.ParseAddr(spec.ClusterIP); {
	case spec.ClusterIP == "":
		const first, count = 2, 1<<16 - 3
		name := func(n int) string { return fmt.Sprintf("10.96.%d.%d", (first+n)>>8, (first+n)&0xff) }
		n, err := s.pickFree(count, func(n int) bool { return s.addresses.ips[name(n)] })
		spec.ClusterIP = name(n)
		return err
	case spec.ClusterIP == corev1.ClusterIPNone || held != "":
		return nil
	case err != nil || !netip.MustParsePrefix(serviceRange).Contains(ip):
		return reject("the provided network does not match the current range " + serviceRange)
	case s.addresses.ips[spec.ClusterIP]:
		return reject("provided IP is already allocated")
	}
	return nil
}

func (s *Server) allocatePorts(spec, before *corev1.ServiceSpec) error {
	if !hasNodePorts(spec) {
		return nil
	}
	ports := nodePorts(spec)
	holds := func(ports []*int32, port int32) bool {
		return slices.ContainsFunc(ports, func(p *int32) bool { return *p == port })
	}
	for i, port := range ports {
		wanted := i == 0 && checksHealth(spec) ||
			i > 0 && (spec.AllocateLoadBalancerNodePorts == nil || *spec.AllocateLoadBalancerNodePorts)
		path := field.NewPath("spec", "ports").Index(i - 1).Child("nodePort")
		switch {
		case *port == 0 && wanted:
			taken := func(n int) bool {
				p := firstNodePort + int32(n) //nolint:gosec // Small.
				return s.addresses.ports[p] || holds(ports, p)
			}
			n, err := s.pickFree(numNodePorts, taken)
			if err != nil {
				return err
			}
			*port = firstNodePort + int32(n) //nolint:gosec // Small.
		case *port == 0 || holds(nodePorts(before), *port):
		case *port < firstNodePort || *port >= firstNodePort+numNodePorts:
			return field.Invalid(path, *port, "provided port is not in the valid range. The range of valid ports is 30000-32767")
		case s.addresses.ports[*port]:
			return field.Invalid(path, *port, "provided port is already allocated")
		}
	}
	return nil
}

// pickFree returns a number below count that isn't taken.
func (s *Server) pickFree(count int, taken func(int) bool) (int, error) {
	start := s.random.IntN(count)
	for i := range count {
		if n := (start + i) % count; !taken(n) {
			return n, nil
		}
	}
	return 0, apierrors.NewInternalError(errors.New("failed to allocate an address: range is full"))
}
