package net

import (
	"internal/podsimlink"
	"internal/poll"
	"io"
	"os"
	"sync"
	"syscall"
)

// Listeners that ask for any port count down from here, and connections count up.
const podsimFirstFreePort = 40000

// podsimNoFD is the descriptor of every virtual socket. Setting an option on it succeeds, and does nothing.
const podsimNoFD = -7

var podsimNet = struct {
	mu          sync.Mutex // also guards every socket
	dials       uint32
	connections map[uint32]*podsimSocket
	listeners   map[int]*podsimSocket
}{connections: map[uint32]*podsimSocket{}, listeners: map[int]*podsimSocket{}}

// A podsimSocket is a connection or a listener whose other side is podsim. It lies behind an ordinary TCPConn or TCPListener.
type podsimSocket struct {
	number    uint32
	listensOn int
	backlog   []*podsimSocket
	unread    []byte

	pending, accepted, ended, reset bool   // by podsim
	finished, closed                bool   // by the program
	answer, reason                  string // what came with Accept, and with Reset

	changed                     chan struct{} // nil while nobody waits
	readDeadline, writeDeadline pipeDeadline
}

func init() { podsimlink.OnFrame = podsimReceive }

func podsimNewSocket(number uint32) *podsimSocket {
	s := &podsimSocket{number: number, readDeadline: makePipeDeadline(), writeDeadline: makePipeDeadline()}
	if number != 0 {
		podsimNet.connections[number] = s
	}
	podsimlink.Sockets++
	return s
}

func (s *podsimSocket) forget() {
	s.closed = true
	delete(podsimNet.connections, s.number)
	podsimlink.Sockets--
	s.wake()
}

func (s *podsimSocket) ownPort() int { return podsimFirstFreePort + 1 + int(s.number%20000) }

func (s *podsimSocket) fd(network string, local, remote Addr) *netFD {
	return &netFD{
		pfd: poll.FD{Sysfd: podsimNoFD}, podsim: s, family: syscall.AF_INET, sotype: syscall.SOCK_STREAM,
		isConnected: remote != nil, net: network, laddr: local, raddr: remote,
	}
}

func podsimReceive(kind podsimlink.Kind, number uint32, data []byte) {
	podsimNet.mu.Lock()
	defer podsimNet.mu.Unlock()
	s := podsimNet.connections[number]
	switch {
	case kind == podsimlink.Dial:
		if s = podsimNet.listeners[podsimPort(string(data))]; s == nil {
			podsimlink.Send(podsimlink.Reset, number, nil)
			return
		}
		s.backlog = append(s.backlog, podsimNewSocket(number))
	case s == nil: // The program has closed it.
		return
	case kind == podsimlink.Accept:
		s.accepted, s.answer = true, string(data)
	case kind == podsimlink.Pending:
		s.pending = true
	case kind == podsimlink.Data:
		s.unread = append(s.unread, data...)
	case kind == podsimlink.End:
		s.ended = true
	case kind == podsimlink.Reset:
		s.reset, s.reason = true, string(data)
	}
	s.wake()
}

func (s *podsimSocket) wake() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// await returns with the lock held, and with no error if ready holds.
func (s *podsimSocket) await(deadline *pipeDeadline, ready func() bool) error {
	for {
		expired := deadline.wait()
		podsimNet.mu.Lock()
		switch {
		case s.closed:
			return poll.ErrNetClosing
		case isClosedChan(expired):
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		case s.changed == nil:
			s.changed = make(chan struct{})
		}
		changed := s.changed
		podsimNet.mu.Unlock()
		select {
		case <-changed:
		case <-expired:
		}
	}
}

func (s *podsimSocket) accept(listener *netFD) (*netFD, error) {
	err := s.await(&s.readDeadline, func() bool { return len(s.backlog) > 0 })
	defer podsimNet.mu.Unlock()
	if err != nil {
		return nil, err
	}
	first := s.backlog[0]
	s.backlog = s.backlog[1:]
	return first.fd(listener.net, podsimLoopback(s.listensOn), podsimLoopback(first.ownPort())), nil
}

func (s *podsimSocket) read(p []byte) (int, error) {
	err := s.await(&s.readDeadline, func() bool { return len(p) == 0 || len(s.unread) > 0 || s.ended || s.reset })
	defer podsimNet.mu.Unlock()
	switch {
	case err != nil:
		return 0, err
	case len(p) == 0 || len(s.unread) > 0:
		n := copy(p, s.unread)
		s.unread = s.unread[n:]
		return n, nil
	case s.ended:
		return 0, io.EOF
	}
	return 0, s.failure("read", syscall.ECONNRESET)
}

// failure is the error of a system call on a socket that podsim has reset.
func (s *podsimSocket) failure(call string, usual syscall.Errno) error {
	if s.reason == podsimlink.TimedOut {
		usual = syscall.ETIMEDOUT
	}
	return os.NewSyscallError(call, usual)
}

func (s *podsimSocket) write(p []byte) (int, error) {
	err := s.await(&s.writeDeadline, func() bool { return true })
	defer podsimNet.mu.Unlock()
	switch {
	case err != nil:
		return 0, err
	case s.reset || s.finished:
		return 0, os.NewSyscallError("write", syscall.EPIPE)
	}
	podsimlink.Send(podsimlink.Data, s.number, p)
	return len(p), nil
}

func (s *podsimSocket) writeBuffers(v *Buffers) (written int64, err error) {
	defer func() { v.consume(written) }()
	for _, p := range *v {
		if _, err := s.write(p); err != nil {
			return written, err
		}
		written += int64(len(p))
	}
	return written, nil
}

func (s *podsimSocket) shutdown(how int) error {
	podsimNet.mu.Lock()
	defer podsimNet.mu.Unlock()
	if how == syscall.SHUT_RD {
		s.ended = true
		s.wake()
	} else if !s.finished {
		s.finished = true
		podsimlink.Send(podsimlink.End, s.number, nil)
	}
	return nil
}

func (s *podsimSocket) close() error {
	podsimNet.mu.Lock()
	defer podsimNet.mu.Unlock()
	if s.closed {
		return poll.ErrNetClosing
	}
	s.forget()
	if s.listensOn == 0 {
		podsimlink.Send(podsimlink.End, s.number, nil)
		podsimlink.Send(podsimlink.Reset, s.number, nil)
		return nil
	}
	delete(podsimNet.listeners, s.listensOn)
	podsimlink.Send(podsimlink.Unlisten, uint32(s.listensOn), nil)
	for _, waiting := range s.backlog {
		waiting.forget()
		podsimlink.Send(podsimlink.Reset, waiting.number, nil)
	}
	return nil
}
