package lockstep

import (
	"context"
	"io"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

// A conn is podsim's end of a connection with a program. Writes never block, and there are no deadlines.
type conn struct {
	process *Process
	number  uint32
	// open ends when either side has closed the connection.
	open   context.Context
	cancel context.CancelFunc

	// The group's mutex guards these.
	changed  *sync.Cond
	unread   []byte
	unsent   []byte          // frames
	received podsimlink.Kind // End or Reset, whichever came first
}

// newConn needs the group's mutex.
func (p *Process) newConn(number uint32) *conn {
	c := &conn{process: p, number: number, changed: sync.NewCond(&p.group.mu)}
	c.open, c.cancel = context.WithCancel(context.Background())
	p.connections[number] = c
	return c
}

func (p *Process) receive(f frame) {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	if c := p.connections[f.number]; c != nil {
		c.receive(f.kind, f.data)
	}
}

func (c *conn) receive(kind podsimlink.Kind, data []byte) {
	c.unread = append(c.unread, data...)
	if kind != podsimlink.Data && c.received == 0 {
		c.received = kind
	}
	if kind == podsimlink.Reset {
		c.cancel()
		delete(c.process.connections, c.number)
	}
	c.changed.Broadcast()
}

func (c *conn) Read(p []byte) (int, error) {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	for len(c.unread) == 0 && c.received == 0 {
		c.changed.Wait()
	}
	n := copy(p, c.unread)
	switch c.unread = c.unread[n:]; {
	case n > 0 || len(c.unread) > 0:
		return n, nil
	case c.received == podsimlink.End:
		return 0, io.EOF
	}
	return 0, syscall.ECONNRESET
}

func (c *conn) Write(p []byte) (int, error) {
	if !c.send(podsimlink.Data, p) {
		return 0, syscall.EPIPE
	}
	return len(p), nil
}

// send reports whether the connection was open.
func (c *conn) send(kind podsimlink.Kind, data []byte) bool {
	c.changed.L.Lock()
	defer c.changed.L.Unlock()
	if c.open.Err() != nil {
		return false
	}
	if len(c.unsent) == 0 {
		c.process.toFlush = append(c.process.toFlush, c)
		c.process.group.o.Journal.Wake()
	}
	c.unsent = appendFrame(c.unsent, kind, c.number, data)
	if kind == podsimlink.Reset {
		c.receive(kind, nil)
	}
	return true
}

// reset breaks the connection, after what has been written.
func (c *conn) reset() { c.send(podsimlink.Reset, nil) }

func (c *conn) Close() error {
	c.send(podsimlink.End, nil)
	c.reset()
	return nil
}

func (*conn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (*conn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (*conn) SetDeadline(time.Time) error      { return nil }
func (*conn) SetReadDeadline(time.Time) error  { return nil }
func (*conn) SetWriteDeadline(time.Time) error { return nil }
