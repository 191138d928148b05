package podnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/cluster/ordering"
	"github.com/podsim/podsim/internal/runspec"
)

// connectLimit is how long Linux tries to connect to an address that is silent.
const connectLimit = 127 * time.Second

// A Caller is the network as one start of the controller has it.
type Caller struct {
	*Network
	lifetime context.Context
}

// For returns the network of a caller whose connections end when lifetime does.
func (n *Network) For(lifetime context.Context) *Caller { return &Caller{n, lifetime} }

// CallerOf returns the network in the Env of a start of the controller.
func CallerOf(env runspec.Env) *Caller { return runspec.NetworkOf(env).(*Caller) }

// DialContext connects to a pod, a Service or an outside host, with the errors of [net.Dialer.DialContext].
func (c *Caller) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.lifetime, cancel)()
	err := c.lifetime.Err()
	var conn net.Conn
	if err == nil {
		conn, err = c.dial(ctx, network, address)
	}
	if err != nil {
		return nil, dialError(network, address, err)
	}
	stop := context.AfterFunc(c.lifetime, func() { _ = conn.Close() })
	if p, ok := conn.(*conns.Pipe); ok { // or a long run would keep every connection that it has had
		context.AfterFunc(p.Open, func() { stop() })
	}
	return conn, nil
}

// dialled is an address as it was given.
type dialled string

func (dialled) Network() string  { return "tcp" }
func (d dialled) String() string { return string(d) }

func dialError(network, address string, err error) error {
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // One that is wrapped has its words already.
		err = os.NewSyscallError("connect", errno)
	}
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return &net.OpError{Op: "dial", Net: network, Addr: dialled(address), Err: err}
}

func (n *Network) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(service, 10, 16)
	if err != nil {
		return nil, &net.AddrError{Err: "invalid port", Addr: service}
	}
	name := "connect to " + address
	if err := n.turn(ctx, delivery(name)); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(network, "tcp") {
		n.note("the controller could not " + name + " over " + network)
		return nil, syscall.ECONNREFUSED
	}
	conn, err := n.dialHost(ctx, host, int32(port))
	if err != nil && n.o.Gate != nil { // Only failures count: a controller may well connect for each of its calls.
		n.o.Gate.Count(ordering.Operation{Name: "a failure to " + name})
	}
	return conn, err
}

func (n *Network) dialHost(ctx context.Context, host string, port int32) (conn net.Conn, err error) {
	n.CatchUp(ctx)
	found := n.lookUp(host)
	if !found.known {
		n.note("the controller could not connect to " + net.JoinHostPort(host, fmt.Sprint(port)))
	}
	switch {
	case len(found.addresses) == 0:
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	case !found.known:
		return nil, syscall.ECONNREFUSED
	}
	var first error
	for _, ip := range found.addresses {
		if conn, err = n.dialAddress(ctx, strings.TrimSuffix(host, "."), ip, port); err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

// dialAddress connects to an IP address, which the caller knows as host.
func (n *Network) dialAddress(ctx context.Context, host, ip string, port int32) (net.Conn, error) {
	to, err := n.route(ip, port)
	switch {
	case errors.Is(err, errNoSuchPort): // No rule matches the packets, and nothing answers them.
		n.note("the controller could not connect to " + err.Error())
		return nil, n.awaitAddress(ctx, ip, func() bool { return false })
	case err != nil:
		return nil, err
	case to.host != "":
		if n.handler(to.callee(), listens) == nil {
			n.note(fmt.Sprintf("the controller could not connect to %s:%d", to.host, to.port))
			return nil, syscall.ECONNREFUSED
		}
		return n.accept(to.callee(), ip)
	}
	if err := n.awaitAddress(ctx, ip, func() bool { return n.podAt(to.ip, to.port) != nil }); err != nil {
		return nil, err
	}
	pod := n.podAt(to.ip, to.port)
	if pod == nil { // On a real clock it may have gone again.
		return nil, syscall.ECONNREFUSED
	}
	conn, err := n.connect(ctx, pod, host, ip, to.port)
	if errors.Is(err, ErrNodeLost) {
		return nil, n.awaitAddress(ctx, ip, func() bool { return false })
	}
	return conn, err
}

// awaitAddress waits for an address to answer, as long as the kernel would.
func (n *Network) awaitAddress(ctx context.Context, ip string, answers func() bool) error {
	err := n.awaitWithin(ctx, connectLimit, "give up on "+ip, answers)
	if errors.Is(err, errWaitIsOver) {
		return syscall.ETIMEDOUT
	}
	return err
}

// A destination is where a connection goes once a Service has been passed: to an outside host, or else to a pod's address.
type destination struct {
	host, ip string
	port     int32
}

func (d destination) callee() callee { return callee{host: d.host, port: d.port} }

var errNoSuchPort = errors.New("does not have")

func (n *Network) route(ip string, port int32) (destination, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, service := range n.services.where(func(s *corev1.Service) bool { return s.Spec.ClusterIP == ip }) {
		i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool {
			return p.Port == port && p.Protocol == corev1.ProtocolTCP
		})
		if i < 0 {
			return destination{}, fmt.Errorf("port %d, which Service/%s %w", port, service.Name, errNoSuchPort)
		}
		if ip, port = n.balance(service, service.Spec.Ports[i]); ip == "" {
			return destination{}, syscall.ECONNREFUSED
		}
	}
	return destination{host: n.outsideHost(ip), ip: ip, port: port}, nil
}

// podAt returns the pod that really has an address, on a node that is up, or nil. Pods on the host's network share theirs.
func (n *Network) podAt(ip string, port int32) (found *corev1.Pod) {
	n.mu.Lock()
	pods := n.pods.where(func(pod *corev1.Pod) bool { return pod.Status.PodIP == ip })
	n.mu.Unlock()
	for _, pod := range pods {
		if state := n.Inspect(pod); state.IP == ip && !state.NodeDown {
			if _, claimed := n.listener(pod, state, port); claimed {
				return pod
			}
			found = cmp.Or(found, pod)
		}
	}
	return found
}

// connect connects to a pod that can be reached. The caller knows it as host, and as ip.
func (n *Network) connect(ctx context.Context, pod *corev1.Pod, host, ip string, port int32) (net.Conn, error) {
	container, claimed := n.listener(pod, n.Inspect(pod), port)
	c, runs := running(pod, container)
	c.host, c.port = host, port
	switch onRealNode := n.isForOwnImage(pod, container.Name, claimed) && n.handler(c, listens) == nil; {
	case onRealNode && n.o.Real != nil:
		n.refuseFaults(c, nil)
		return n.o.Real.DialPod(ctx, pod, port)
	case onRealNode:
		n.note("the controller could not connect to a pod, since this backend has no way to them")
		return nil, syscall.ECONNREFUSED
	case !runs:
		return nil, syscall.ECONNREFUSED
	}
	return n.accept(c, ip)
}

// DialPod connects to a port of a pod from inside it, as port-forward does. ctx bounds only that: the caller closes the
// connection, which has CloseWrite. The error is ctx's, [ErrNodeLost], [ErrRuntimeDown], [ErrNotRunning] for a pod
// with no sandbox, or ECONNREFUSED.
func (n *Network) DialPod(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error) {
	if err := n.turn(ctx, delivery(fmt.Sprintf("connect to Pod/%s:%d", pod.Name, port))); err != nil {
		return nil, err
	}
	switch state := n.Inspect(pod); {
	case state.NodeDown:
		return nil, ErrNodeLost
	case state.RuntimeDown:
		return nil, ErrRuntimeDown
	case state.IP == "":
		return nil, ErrNotRunning
	}
	return n.connect(ctx, pod, "127.0.0.1", "127.0.0.1", port)
}
