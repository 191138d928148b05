package conns

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"
)

// window is how much may be written and not yet read before a writer waits.
const window = 1 << 20

// A Pipe is one end of a TCP connection in memory. Unlike net.Pipe it has buffers, so that both ends may write at once,
// and it can be closed one way, or broken. A Read returns no more than one Write, so bytes are cut alike in every run.
type Pipe struct {
	peer          *Pipe
	local, remote net.Addr
	// Open ends when either end has been closed, or the connection has broken.
	Open   context.Context
	cancel context.CancelFunc
	// takesAll is set by [NewStreamPipe].
	takesAll bool

	// changed is both ends'. Its lock guards all that follows.
	changed          *sync.Cond
	unread           [][]byte
	unreadBytes      int
	finished, closed bool
	broken           syscall.Errno
	reads, writes    deadline
}

// NewPipe returns the client's end and the server's.
func NewPipe(client, server net.Addr) (near, far *Pipe) {
	open, cancel := context.WithCancel(context.Background())
	changed := sync.NewCond(&sync.Mutex{})
	near = &Pipe{local: client, remote: server, Open: open, cancel: cancel, changed: changed}
	far = &Pipe{local: server, remote: client, Open: open, cancel: cancel, changed: changed, peer: near}
	near.peer = far
	return near, far
}

// NewStreamPipe returns a pipe for SPDY and WebSocket libraries. Its writes never block, since those hold a mutex while
// they write. It drops what the peer no longer reads: an error could make the writer give up before it has read the peer's last words.
func NewStreamPipe() (near, far *Pipe) {
	near, far = NewPipe(&net.TCPAddr{}, &net.TCPAddr{})
	near.takesAll, far.takesAll = true, true
	return near, far
}

// Failure returns the error of a read or a write, as package net words it.
func (p *Pipe) Failure(op string, err error) error {
	if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // It is never wrapped here.
		err = os.NewSyscallError(op, errno)
	}
	return &net.OpError{Op: op, Net: "tcp", Source: p.local, Addr: p.remote, Err: err}
}

// awaitUnread needs the lock, and returns nil once there is something to read.
func (p *Pipe) awaitUnread() error {
	for {
		switch {
		case p.closed:
			return p.Failure("read", net.ErrClosed)
		case p.reads.passed():
			return p.Failure("read", os.ErrDeadlineExceeded)
		case len(p.unread) > 0:
			return nil
		case p.peer.finished:
			return io.EOF
		case p.broken != 0:
			return p.Failure("read", p.broken)
		}
		p.changed.Wait()
	}
}

func (p *Pipe) Read(to []byte) (int, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	if err := p.awaitUnread(); err != nil {
		return 0, err
	}
	n := copy(to, p.unread[0])
	if p.unread[0], p.unreadBytes = p.unread[0][n:], p.unreadBytes-n; len(p.unread[0]) == 0 {
		p.unread = p.unread[1:]
	}
	p.changed.Broadcast()
	return n, nil
}

// Peek waits for a byte, and leaves it unread.
func (p *Pipe) Peek() (byte, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	if err := p.awaitUnread(); err != nil {
		return 0, err
	}
	return p.unread[0][0], nil
}

// Drain returns all that is there to read, without waiting.
func (p *Pipe) Drain() []byte {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	all := bytes.Join(p.unread, nil)
	p.unread, p.unreadBytes = nil, 0
	p.changed.Broadcast()
	return all
}

func (p *Pipe) Write(data []byte) (int, error) {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	for {
		switch {
		case p.closed:
			return 0, p.Failure("write", net.ErrClosed)
		case p.takesAll && p.peer.closed:
			return len(data), nil
		case p.writes.passed() && !p.takesAll:
			return 0, p.Failure("write", os.ErrDeadlineExceeded)
		case p.broken != 0 || p.finished || p.peer.closed:
			return 0, p.Failure("write", syscall.EPIPE)
		case len(data) == 0:
			return 0, nil
		case p.peer.unreadBytes < window || p.takesAll:
			p.peer.unread, p.peer.unreadBytes = append(p.peer.unread, bytes.Clone(data)), p.peer.unreadBytes+len(data)
			p.changed.Broadcast()
			return len(data), nil
		}
		p.changed.Wait()
	}
}

func (p *Pipe) update(change func()) error {
	p.changed.L.Lock()
	defer p.changed.L.Unlock()
	change()
	p.changed.Broadcast()
	return nil
}

// CloseWrite gives the other end EOF, once it has read all.
func (p *Pipe) CloseWrite() error {
	return p.update(func() { p.finished = p.finished || p.broken == 0 })
}

func (p *Pipe) Close() error {
	defer p.cancel()
	return p.update(func() {
		p.finished, p.closed = p.finished || p.broken == 0, true
		p.reads.set(time.Time{}, nil)
		p.writes.set(time.Time{}, nil)
	})
}

// BreakWith fails both ends' reads with an error, once they have read what was sent.
func (p *Pipe) BreakWith(errno syscall.Errno) {
	defer p.cancel()
	_ = p.update(func() {
		if p.broken == 0 {
			p.broken, p.peer.broken = errno, errno
		}
	})
}

func (p *Pipe) LocalAddr() net.Addr  { return p.local }
func (p *Pipe) RemoteAddr() net.Addr { return p.remote }

func (p *Pipe) SetReadDeadline(t time.Time) error { return p.update(func() { p.reads.set(t, p.wake) }) }
func (p *Pipe) SetWriteDeadline(t time.Time) error {
	return p.update(func() { p.writes.set(t, p.wake) })
}

func (p *Pipe) SetDeadline(t time.Time) error {
	return p.update(func() {
		p.reads.set(t, p.wake)
		p.writes.set(t, p.wake)
	})
}

func (p *Pipe) wake() { _ = p.update(func() {}) }

// The zero deadline is none.
type deadline struct {
	at    time.Time
	timer *time.Timer
}

func (d *deadline) passed() bool { return !d.at.IsZero() && !time.Now().Before(d.at) }

func (d *deadline) set(at time.Time, wake func()) {
	if d.timer != nil {
		d.timer.Stop()
	}
	if *d = (deadline{at: at}); at.After(time.Now()) {
		d.timer = time.AfterFunc(time.Until(at), wake)
	}
}
