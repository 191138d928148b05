package machine

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podresources"
)

// Node is what the pods of one node share.
type Node struct {
	HostIP string
	IPs    *IPPool
	// Object is the newest version of the Node that was seen.
	Object *corev1.Node
	// Shortages are those that the kubelet has noticed, the one that it evicts for first.
	Shortages []Shortage
	// ShuttingDown is true from when the kubelet hears of a shutdown.
	ShuttingDown bool

	used  map[corev1.ResourceName]int64
	ports map[hostPort]int
}

// IPPool hands out pod addresses in order. The zero value is ready to use.
type IPPool struct {
	last    netip.Addr
	adopted map[string]bool
}

var (
	podNetwork = netip.MustParsePrefix("10.128.0.0/9")
	firstPodIP = netip.MustParseAddr("10.244.0.2")
)

func (pool *IPPool) take() string {
	for {
		if pool.last = pool.last.Next(); !podNetwork.Contains(pool.last) {
			pool.last = firstPodIP
		}
		ip := pool.last.String()
		const gateway, broadcast = 1, 255
		if end := pool.last.As4()[3]; end > gateway && end < broadcast && !pool.adopted[ip] {
			return ip
		}
		delete(pool.adopted, ip)
	}
}

type hostPort struct {
	ip       string
	protocol corev1.Protocol
	port     int32
}

// claim is what a pod takes of its node.
type claim struct {
	amounts map[corev1.ResourceName]int64
	ports   []hostPort
}

func amountsOf(list corev1.ResourceList) map[corev1.ResourceName]int64 {
	amounts := make(map[corev1.ResourceName]int64, len(list)+1)
	for name, quantity := range list {
		amounts[name] = quantity.Value()
		if name == corev1.ResourceCPU {
			amounts[name] = quantity.MilliValue()
		}
	}
	return amounts
}

func claimOf(pod *corev1.Pod) *claim {
	c := &claim{amounts: amountsOf(podresources.Requests(pod))}
	c.amounts[corev1.ResourcePods] = 1
	for spec, r := range containersOf(pod) {
		for _, p := range spec.Ports {
			if p.HostPort != 0 && r != plainInitContainer {
				c.ports = append(c.ports, hostPort{p.HostIP, cmp.Or(p.Protocol, corev1.ProtocolTCP), p.HostPort})
			}
		}
	}
	return c
}

func (n *Node) book(c *claim, sign int) {
	for name, amount := range c.amounts {
		put(&n.used, name, n.used[name]+int64(sign)*amount)
	}
	for _, p := range c.ports {
		put(&n.ports, p, n.ports[p]+sign)
	}
}

// lacking returns a resource that the node has too little of, for a claim on top of used. An extended resource that the
// node does not have at all is left to whoever put the pod there.
func (n *Node) lacking(c *claim, used map[corev1.ResourceName]int64) corev1.ResourceName {
	capacity := amountsOf(n.Object.Status.Allocatable)
	first := []corev1.ResourceName{corev1.ResourcePods, corev1.ResourceCPU, corev1.ResourceMemory}
	for _, name := range append(first, slices.Sorted(maps.Keys(c.amounts))...) {
		limit, known := capacity[name]
		known = known || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
		if known && c.amounts[name] > 0 && c.amounts[name]+used[name] > limit {
			return name
		}
	}
	return ""
}

func isExtended(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

func (p *Pod) grant(pod *corev1.Pod, c *claim) {
	p.release()
	p.Node.book(c, 1)
	p.claim, p.allocated = c, nil
	for spec := range containersOf(pod) {
		put(&p.allocated, spec.Name, spec.Resources)
	}
}

func (p *Pod) release() {
	if p.claim != nil {
		p.Node.book(p.claim, -1)
		p.claim = nil
	}
}

// granted is what a container was admitted with, or last resized to.
func (p *Pod) granted(spec *corev1.Container) corev1.ResourceRequirements {
	if r, ok := p.allocated[spec.Name]; ok {
		return r
	}
	return spec.Resources
}
