package lockstep

import (
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

// dialElsewhere answers a program that connects to neither the API server nor a port of the run's programs.
func (p *Process) dialElsewhere(number uint32, address string) {
	host, _, _ := net.SplitHostPort(address) // The program has checked it.
	if own := slices.Contains(loopback, host) || slices.Contains(apiHosts, host); own || !p.command.Network.Knows(host) {
		var reason []byte
		if !own && net.ParseIP(host) == nil {
			reason = []byte(podsimlink.NoSuchHost)
		}
		p.send(podsimlink.Reset, number, reason)
		p.noteRefusal("connect to " + address)
		return
	}
	c := p.awaitingAnswer(number)
	c.send(podsimlink.Pending, nil)
	go func() {
		far, err := p.command.Network.DialContext(c.open, "tcp", address)
		if err != nil {
			c.send(podsimlink.Reset, reasonFor(err))
			return
		}
		c.send(podsimlink.Accept, []byte(far.RemoteAddr().String()))
		carry(c, far)
	}()
}

// awaitingAnswer returns the connection of a Dial or a LookUp, which ends if the program gives that up or ends.
func (p *Process) awaitingAnswer(number uint32) *conn {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	c := p.newConn(number)
	if p.ending != "" {
		c.receive(podsimlink.Reset, nil)
	}
	return c
}

func reasonFor(err error) []byte {
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return []byte(podsimlink.NoSuchHost)
	}
	if errors.Is(err, syscall.ETIMEDOUT) {
		return []byte(podsimlink.TimedOut)
	}
	return nil
}

// carry takes bytes both ways between a program and the network, until the program closes its connection or the other breaks.
func carry(c *conn, far net.Conn) {
	defer far.Close()
	go func() {
		if _, err := io.Copy(c, far); err != nil {
			c.send(podsimlink.Reset, reasonFor(err))
		} else {
			c.send(podsimlink.End, nil)
		}
	}()
	_, err := io.Copy(far, c)
	if half, ok := far.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite() // It fails only if the other side has gone.
	}
	// After a write has failed, the program is still to read what was sent to it, and then why the connection ended.
	_, _ = io.Copy(io.Discard, c)
	<-c.open.Done()
}

// lookUp answers a program that asks for a sort of record and a name.
func (p *Process) lookUp(number uint32, question string) {
	sort, name, _ := strings.Cut(question, " ")
	switch {
	case sort == podsimlink.HostRecord && slices.Contains(apiHosts, strings.TrimSuffix(name, ".")):
		p.send(podsimlink.Accept, number, []byte(APIAddress))
	case !p.command.Network.Knows(name):
		p.send(podsimlink.Reset, number, nil)
		p.noteRefusal("look up " + name)
	default:
		c := p.awaitingAnswer(number)
		go func() {
			defer c.reset()
			c.send(podsimlink.Accept, []byte(strings.Join(p.command.Network.LookUp(c.open, sort, name), "\n")))
		}()
	}
}
