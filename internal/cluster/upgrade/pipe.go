package upgrade

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// An end is one end of a connection in memory.
//
// Writes never block, since SPDY and WebSocket libraries hold a mutex while they write. A read returns bytes of one write
// only, so how they are cut up does not depend on which goroutine ran first.
type end struct {
	peer *end
	// open ends when either side has closed the connection.
	open   context.Context
	cancel context.CancelFunc

	changed  *sync.Cond // both ends share it
	unread   [][]byte
	closed   bool
	deadline time.Time // of reads
	timer    *time.Timer
}

func pipe() (a, b *end) {
	changed := sync.NewCond(&sync.Mutex{})
	open, cancel := context.WithCancel(context.Background())
	a = &end{open: open, cancel: cancel, changed: changed}
	a.peer = &end{peer: a, open: open, cancel: cancel, changed: changed}
	return a, a.peer
}

func (e *end) Read(p []byte) (int, error) {
	e.changed.L.Lock()
	defer e.changed.L.Unlock()
	for ; len(e.unread) == 0; e.changed.Wait() {
		switch {
		case e.closed:
			return 0, net.ErrClosed
		case e.peer.closed:
			return 0, io.EOF
		case !e.deadline.IsZero() && !time.Now().Before(e.deadline):
			return 0, os.ErrDeadlineExceeded
		}
	}
	n := copy(p, e.unread[0])
	if e.unread[0] = e.unread[0][n:]; len(e.unread[0]) == 0 {
		e.unread = e.unread[1:]
	}
	return n, nil
}

// Write drops what the peer no longer reads. An error could make the writer give up before it has read the peer's last words.
func (e *end) Write(p []byte) (int, error) {
	e.changed.L.Lock()
	defer e.changed.L.Unlock()
	if e.closed {
		return 0, net.ErrClosed
	}
	if len(p) > 0 && !e.peer.closed {
		e.peer.unread = append(e.peer.unread, bytes.Clone(p))
		e.changed.Broadcast()
	}
	return len(p), nil
}

func (e *end) Close() error {
	e.changed.L.Lock()
	e.closed, e.unread = true, nil
	e.changed.L.Unlock()
	e.cancel()
	return e.SetReadDeadline(time.Time{})
}

func (e *end) SetReadDeadline(deadline time.Time) error {
	e.changed.L.Lock()
	defer e.changed.L.Unlock()
	if e.timer != nil {
		e.timer.Stop()
	}
	if e.deadline = deadline; !deadline.IsZero() {
		e.timer = time.AfterFunc(time.Until(deadline), func() {
			e.changed.L.Lock()
			defer e.changed.L.Unlock()
			e.changed.Broadcast()
		})
	}
	e.changed.Broadcast()
	return nil
}

func (e *end) SetDeadline(deadline time.Time) error { return e.SetReadDeadline(deadline) }
func (*end) SetWriteDeadline(time.Time) error       { return nil }
func (*end) LocalAddr() net.Addr                    { return &net.TCPAddr{} }
func (*end) RemoteAddr() net.Addr                   { return &net.TCPAddr{} }
