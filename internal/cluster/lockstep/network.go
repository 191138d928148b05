package lockstep

import (
	"context"
	"io"
	"net"
	"slices"
	"strconv"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

// loopback are the hosts under which a program finds the ports of the run's programs.
var loopback = []string{"", "localhost", "127.0.0.1", "0.0.0.0", "::1", "::"}

// A listener is one port of a process.
type listener struct {
	open bool
	// opened is closed when it first opens.
	opened chan struct{}
}

// listener needs the group's mutex.
func (p *Process) listener(port int) *listener {
	if p.listeners[port] == nil {
		p.listeners[port] = &listener{opened: make(chan struct{})}
	}
	return p.listeners[port]
}

func (p *Process) setListening(port int, open bool) {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	l := p.listener(port)
	l.open = open
	select {
	case <-l.opened:
	default:
		close(l.opened)
	}
}

// Listening returns a channel that is closed once the program listens on a port.
func (p *Process) Listening(_ context.Context, port int) <-chan struct{} {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	return p.listener(port).opened
}

// dial answers a program that connects to an address.
func (p *Process) dial(number uint32, address string) {
	serve := p.route(address)
	if serve == nil {
		p.dialElsewhere(number, address)
		return
	}
	p.group.mu.Lock()
	c, alive := p.newConn(number), p.ending == ""
	p.group.mu.Unlock()
	if c.send(podsimlink.Accept, nil); !alive {
		c.reset()
	}
	go serve(c)
}

// route returns nil for an address at which nothing answers.
func (p *Process) route(address string) func(*conn) {
	host, service, _ := net.SplitHostPort(address) // The program has checked it.
	port, _ := strconv.Atoi(service)
	switch {
	case slices.Contains(apiHosts, host) && port == plainPort:
		return func(c *conn) { p.serveAPI(c, c) }
	case slices.Contains(apiHosts, host) && port == securePort:
		return func(c *conn) { p.serveAPI(c, secure(c)) }
	case slices.Contains(loopback, host):
		if far := p.group.connect(p, port); far != nil {
			return func(near *conn) { join(near, far) }
		}
	}
	return nil
}

// Listens reports whether a program listens on a port.
func (g *Group) Listens(port int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.ContainsFunc(g.running, func(p *Process) bool { return p.listener(port).open })
}

// Dial connects podsim to the program that listens on a port.
func (g *Group) Dial(_ context.Context, port int) (net.Conn, error) {
	if c := g.connect(nil, port); c != nil {
		return c, nil
	}
	return nil, conns.ErrRefused
}

// connect opens a connection to the program that listens on a port, and returns nil if none does. The port of the
// caller, if that is a program, comes first.
func (g *Group) connect(caller *Process, port int) *conn {
	g.mu.Lock()
	var c *conn
	for _, p := range slices.Concat([]*Process{caller}, g.running) {
		if c == nil && p != nil && p.ending == "" && p.listener(port).open {
			p.dials++
			c = p.newConn(2 * p.dials)
		}
	}
	g.mu.Unlock()
	if c != nil {
		c.send(podsimlink.Dial, []byte(":"+strconv.Itoa(port)))
	}
	return c
}

// join carries bytes both ways until either side closes its connection.
func join(a, b *conn) {
	carry := func(to, from *conn) {
		if _, err := io.Copy(to, from); err == nil {
			to.send(podsimlink.End, nil)
			<-from.open.Done()
		}
		to.reset()
	}
	go carry(a, b)
	carry(b, a)
}
