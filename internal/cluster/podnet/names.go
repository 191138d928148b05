package podnet

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

const (
	clusterDomain = ".cluster.local"
	// mostAliases ends a loop of ExternalName Services.
	mostAliases = 8
)

// records are what DNS has for a name.
type records struct {
	// name is the whole name, with no dot at its end. After an ExternalName it is the other's.
	name      string
	addresses []string
	// services are those of SRV records: a name and a port.
	services []string
	// known says that the name is an outside host's or under a Service's, though it may have no record for now.
	known bool
}

// resolve looks a name up as a pod does, with its search list. It needs the mutex.
func (n *Network) resolve(name string, aliases int) records {
	name, absolute := strings.CutSuffix(strings.ToLower(name), ".")
	if address, err := netip.ParseAddr(name); err == nil {
		ip := address.Unmap().String()
		return records{name: ip, addresses: []string{ip}, known: n.assigned[ip] || n.outsideHost(ip) != ""}
	}
	tries := []string{name}
	if !absolute {
		tries = []string{name + "." + n.o.OwnNamespace + ".svc" + clusterDomain, name + ".svc" + clusterDomain, name + clusterDomain, name}
	}
	known := false
	for _, whole := range tries {
		found := n.inCluster(whole, aliases)
		if len(found.addresses)+len(found.services) > 0 {
			return found
		}
		known = known || found.known
	}
	if !known && n.hasHandler(name) {
		return records{name: name, addresses: []string{n.addressOf(name)}, known: true}
	}
	return records{name: name, known: known}
}

// inCluster answers for a whole name as the cluster's DNS does.
func (n *Network) inCluster(whole string, aliases int) records {
	rest, ours := strings.CutSuffix(whole, clusterDomain)
	parts := strings.Split(rest, ".")
	if !ours || len(parts) < 3 {
		return records{}
	}
	prefix, name, namespace, sort := parts[:len(parts)-3], parts[len(parts)-3], parts[len(parts)-2], parts[len(parts)-1]
	if ip, err := netip.ParseAddr(strings.ReplaceAll(name, "-", ".")); sort == "pod" && len(prefix) == 0 && err == nil {
		return records{name: whole, addresses: []string{ip.String()}, known: true}
	}
	service := n.services[types.NamespacedName{Namespace: namespace, Name: name}]
	if service == nil && namespace == metav1.NamespaceDefault { // The scenario's namespace stands in for it.
		service = n.services[types.NamespacedName{Namespace: n.o.Namespace, Name: name}]
	}
	switch {
	case sort != "svc" || service == nil:
		return records{}
	case service.Spec.Type != corev1.ServiceTypeExternalName:
		found := n.underService(service, prefix)
		found.name, found.known = whole, true
		return found
	case len(prefix) > 0 || aliases == mostAliases:
		return records{}
	}
	return n.resolve(strings.TrimSuffix(service.Spec.ExternalName, ".")+".", aliases+1)
}

func nameOf(service *corev1.Service) string {
	return service.Name + "." + service.Namespace + ".svc" + clusterDomain + "."
}

// underService answers for a Service's own name, for a hostname before it, or for _port._protocol before it.
func (n *Network) underService(service *corev1.Service, prefix []string) (found records) {
	add := func(target, ip string, portOf func(corev1.ServicePort) int32) {
		if len(prefix) < 2 && !slices.Contains(found.addresses, ip) {
			found.addresses = append(found.addresses, ip)
		}
		for _, port := range service.Spec.Ports {
			named := slices.Equal(prefix, []string{"_" + port.Name, "_" + strings.ToLower(string(port.Protocol))})
			if (len(prefix) < 2 || named) && portOf(port) != 0 {
				found.services = append(found.services, fmt.Sprint(target, ":", portOf(port)))
			}
		}
	}
	if service.Spec.ClusterIP != corev1.ClusterIPNone && len(prefix) != 1 {
		add(nameOf(service), service.Spec.ClusterIP, func(port corev1.ServicePort) int32 { return port.Port })
		return found
	}
	for _, e := range n.endpointsOf(service) {
		if e.ready && (len(prefix) != 1 || prefix[0] == e.hostname) {
			add(e.hostname+"."+nameOf(service), e.ip, func(port corev1.ServicePort) int32 { return e.ports[port.Name] })
		}
	}
	return found
}

// namesOf answers a reverse look-up. It needs the mutex.
func (n *Network) namesOf(ip string) (names []string) {
	for _, service := range n.services.where(func(*corev1.Service) bool { return true }) {
		if service.Spec.ClusterIP == ip {
			return []string{nameOf(service)}
		}
		for _, e := range n.endpointsOf(service) {
			if e.ready && e.ip == ip {
				names = append(names, e.hostname+"."+nameOf(service))
			}
		}
	}
	return names
}

func (n *Network) hasHandler(host string) bool {
	return slices.ContainsFunc(n.o.Handlers, func(h runspec.Handler) bool { return speaksFor(&h, callee{host: host}) })
}

// addressOf gives an outside host an address, from the range that is reserved for tests of networks. It needs the mutex.
func (n *Network) addressOf(host string) string {
	if !slices.Contains(n.hosts, host) {
		n.hosts = append(n.hosts, host)
	}
	return outsideAddress(slices.Index(n.hosts, host))
}

func outsideAddress(index int) string { return fmt.Sprintf("198.18.%d.%d", index/250, index%250+1) }

// outsideHost returns the outside host at an address, or "". It needs the mutex.
func (n *Network) outsideHost(ip string) string {
	for i, host := range n.hosts {
		if outsideAddress(i) == ip {
			return host
		}
	}
	if !n.assigned[ip] && n.hasHandler(ip) {
		return ip
	}
	return ""
}

// Knows reports whether a name or an address is the cluster's, or that of an outside host with a handler.
func (n *Network) Knows(host string) bool { return n.lookUp(host).known }

func (n *Network) lookUp(name string) records {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.resolve(name, 0)
}

// LookUp returns the records of one of podsimlink's sorts that a name has. It returns none if ctx ends first.
func (n *Network) LookUp(ctx context.Context, sort, name string) []string {
	if n.turn(ctx, request("look up "+name, sort)) != nil {
		return nil
	}
	switch found := n.lookUp(name); {
	case sort == podsimlink.ServiceRecord:
		return found.services
	case sort == podsimlink.HostRecord || len(found.addresses) == 0:
		return found.addresses
	case sort == podsimlink.AliasRecord:
		return []string{found.name + "."}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.namesOf(name)
}
