package podnet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
)

const (
	// greetingWait is how long a port that nothing answers on waits to learn what the caller wants.
	// In some protocols the server speaks first, and the caller would wait for ever.
	greetingWait = time.Second
	// handshakeRecord is the first byte of TLS.
	handshakeRecord = 0x16
)

// callerAddress is where a callee sees the controller. The fake kubelet gives it to no pod.
var callerAddress = &net.TCPAddr{IP: net.IPv4(10, 244, 0, 1), Port: 40000}

// A connection is the callee's side of one.
type connection struct {
	*Network
	callee callee
	pipe   *conns.Pipe
	// life ends with the callee or the run. It outlasts the caller, whose last words are still heard.
	life context.Context
}

// accept connects to a callee's port, which is at ip.
func (n *Network) accept(c callee, ip string) (net.Conn, error) {
	h := n.handler(c, listens)
	opens, scripted := script.Ports(c.answers)[c.port]
	if scripted && h == nil && c.age() < opens || n.claim(c, script.Call{}, refusals) != "" {
		return nil, syscall.ECONNREFUSED
	}
	near, far := conns.NewPipe(callerAddress, &net.TCPAddr{IP: net.ParseIP(ip), Port: int(c.port)})
	life, end := context.WithCancel(n.o.Context)
	context.AfterFunc(life, func() { _ = far.Close() })
	unwatch := n.watch(func() bool { return n.hasEnded(c) || n.refuses(c) }, func() {
		_ = far.Close() // first, or a handler that its context wakes could still get a word in
		end()
	})
	conn := &connection{Network: n, callee: c, pipe: far, life: life}
	go func() {
		defer end()
		defer unwatch()
		if !scripted && h != nil && h.Conn != nil {
			conn.serveBytes(h)
		} else {
			conn.serveText(scripted || h != nil)
		}
	}()
	return near, nil
}

// serveText serves HTTP, with TLS if the caller begins a handshake. expected says that something answers on the port.
func (c *connection) serveText(expected bool) {
	first, err := c.firstByte(expected)
	switch {
	case err != nil && expected: // A connection with no call is how some check that a port is open.
	case err == nil && first == handshakeRecord:
		if secured, ok := c.handshake(); ok {
			c.serveHTTP(secured)
		}
	case err == nil && 'A' <= first && first <= 'Z':
		c.serveHTTP(c.pipe)
	default:
		c.turnAway(func() { c.noteUnspoken(c.callee) })
	}
}

func (c *connection) firstByte(expected bool) (byte, error) {
	if !expected {
		defer c.o.Gate.NoteTimer()()
		_ = c.pipe.SetReadDeadline(time.Now().Add(greetingWait))
		defer func() { _ = c.pipe.SetReadDeadline(time.Time{}) }()
	}
	return c.pipe.Peek()
}

// turnAway resets the connection in a turn of its own, after it has noted why.
func (c *connection) turnAway(note func()) {
	if c.o.Gate.Wait(c.life, delivery("turn away from "+c.String())) == nil {
		note()
	}
	c.pipe.BreakWith(syscall.ECONNRESET)
}

func (c *connection) String() string { return fmt.Sprintf("%s:%d", c.callee, c.callee.port) }

// reachable waits while the callee's node is down. If it returns false, the connection is over.
func (c *connection) reachable() bool {
	// A caller that gives up meanwhile has never been heard.
	err := c.reach(c.pipe.Open, c.callee)
	if errors.Is(err, ErrNodeLost) {
		c.pipe.BreakWith(syscall.ETIMEDOUT)
	} else if err != nil {
		c.pipe.BreakWith(syscall.ECONNRESET)
	}
	return err == nil
}

// fail does what a fault asks, other than to answer with an error.
func (c *connection) fail(failure runspec.CallFailure) {
	if failure == runspec.CallHang {
		c.hang(c.pipe.Open)
	}
	c.pipe.BreakWith(syscall.ECONNRESET)
}

func (c *connection) serveBytes(h *runspec.Handler) {
	if c.turn(c.life, delivery("accept on "+c.String())) != nil {
		return
	}
	c.noteAnswered(c.callee, script.Call{})
	c.handle(c.life, c.callee, func(given runspec.Callee) { h.Conn(given, &stream{Conn: c.pipe, c: c}) })
	_ = c.turn(c.life, delivery("close of "+c.String())) // It is closed in any case.
}

// A stream is what a handler of any protocol is given. What arrives at one moment counts as a call.
type stream struct {
	net.Conn
	c      *connection
	unread []byte
}

func (s *stream) Read(to []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.receive(); err != nil {
			return 0, err
		}
	}
	n := copy(to, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) receive() error {
	c := s.c
	_, err := c.pipe.Peek()
	if c.turn(c.life, delivery("read on "+c.String())) != nil {
		return net.ErrClosed
	}
	if err != nil {
		return err
	}
	reset := c.pipe.Failure("read", syscall.ECONNRESET)
	if !c.reachable() {
		c.pipe.Drain()
		return reset
	}
	if failure := c.claim(c.callee, script.Call{}, anyFailure); failure != "" {
		c.fail(failure)
		c.pipe.Drain()
		return reset
	}
	s.unread = c.pipe.Drain()
	return nil
}

func (s *stream) Write(data []byte) (int, error) {
	if c := s.c; c.turn(c.life, delivery("write on "+c.String())) != nil || !c.reachable() {
		return 0, os.NewSyscallError("write", syscall.EPIPE)
	}
	return s.Conn.Write(data)
}
