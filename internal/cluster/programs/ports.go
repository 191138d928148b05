package programs

import (
	"context"
	"net"
	"strconv"

	"github.com/podsim/podsim/internal/cluster/childprocess"
	"github.com/podsim/podsim/internal/runspec"
)

// port returns the number of a named port, or of one that is given as a number. It is 0 for any other name.
func (r *Runner) port(name string) int {
	if number, named := r.ports[name]; named {
		return number
	}
	number, _ := runspec.FixedPort(name)
	return number
}

// WebhookPorts returns the port of each Service or host that the controller serves.
func (r *Runner) WebhookPorts() map[string]int {
	ports := map[string]int{}
	for callee, name := range r.controller.Webhooks {
		ports[callee] = r.port(name)
	}
	return ports
}

func loopbackAddress(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Loopback reaches the ports of processes on the real clock.
type Loopback struct{}

// Listens reports whether a port accepts connections.
func (Loopback) Listens(port int) bool {
	return childprocess.Accepts(loopbackAddress(port))(context.Background()) == nil
}

// Dial connects to a port.
func (Loopback) Dial(ctx context.Context, port int) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", loopbackAddress(port))
}
