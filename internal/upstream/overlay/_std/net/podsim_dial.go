package net

import (
	"context"
	"internal/podsimlink"
	"internal/strconv"
	"net/netip"
	"os"
	"syscall"
)

// Only the search for IPv6 and Multipath TCP still asks the kernel for a socket.
func init() {
	socketFunc = func(int, int, int) (int, error) { return -1, syscall.EPROTONOSUPPORT }
}

// podsimDial comes before any name is looked up, so that podsim learns the name.
func podsimDial(ctx context.Context, d *Dialer, network, address string) (Conn, error) {
	if _, _, err := SplitHostPort(address); err != nil {
		return nil, &OpError{Op: "dial", Net: network, Err: err}
	}
	fd, err := podsimConnect(ctx, d, network, address)
	if _, unknown := err.(*DNSError); unknown {
		return nil, &OpError{Op: "dial", Net: network, Err: err}
	} else if err != nil {
		return nil, &OpError{Op: "dial", Net: network, Addr: podsimName(address), Err: err}
	}
	return &TCPConn{conn{fd}}, nil
}

type podsimName string

func (podsimName) Network() string  { return "tcp" }
func (n podsimName) String() string { return string(n) }

func podsimIsTCP(network string) bool {
	return network == "tcp" || network == "tcp4" || network == "tcp6"
}

// podsimOpen stands for every socket, by whichever function it is asked for.
func podsimOpen(ctx context.Context, network string, laddr, raddr sockaddr) (*netFD, error) {
	switch {
	case podsimIsTCP(network) && raddr != nil:
		return podsimConnect(ctx, nil, network, raddr.String())
	case podsimIsTCP(network):
		return podsimListen(network, *laddr.(*TCPAddr))
	case raddr != nil:
		podsimlink.Refuse("connect to " + raddr.String() + " over " + network)
		return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
	}
	podsimlink.Refuse("listen over " + network)
	return nil, os.NewSyscallError("socket", syscall.EACCES)
}

// podsimConnect is given no dialer if ctx has its time-out already.
func podsimConnect(ctx context.Context, d *Dialer, network, address string) (*netFD, error) {
	if err := ctx.Err(); err != nil {
		return nil, mapErr(err)
	}
	s := podsimAsk(podsimlink.Dial, address)
	// The first answer takes no time, so there is no call to watch ctx.
	_ = s.await(&s.readDeadline, func() bool { return s.answered() || s.pending })
	if !s.answered() {
		podsimNet.mu.Unlock()
		if d != nil {
			var cancel context.CancelFunc
			ctx, cancel = d.dialCtx(ctx)
			defer cancel()
		}
		if err := s.awaitAnswer(ctx); err != nil {
			return nil, err
		}
	}
	defer podsimNet.mu.Unlock()
	if !s.accepted {
		s.forget()
		if host, _, _ := SplitHostPort(address); s.reason == podsimlink.NoSuchHost {
			return nil, newDNSError(errNoSuchHost, host, "")
		}
		return nil, s.failure("connect", syscall.ECONNREFUSED)
	}
	if s.answer != "" {
		address = s.answer
	}
	remote := podsimLoopback(0)
	if parsed, err := netip.ParseAddrPort(address); err == nil {
		remote = TCPAddrFromAddrPort(parsed)
	} else {
		remote.Port = podsimPort(address)
	}
	return s.fd(network, podsimLoopback(s.ownPort()), remote), nil
}

// podsimAsk sends a Dial or a LookUp, and returns the socket that is told the answer.
func podsimAsk(kind podsimlink.Kind, question string) *podsimSocket {
	podsimNet.mu.Lock()
	defer podsimNet.mu.Unlock()
	podsimNet.dials++
	s := podsimNewSocket(2*podsimNet.dials - 1)
	podsimlink.Send(kind, s.number, []byte(question))
	return s
}

func (s *podsimSocket) answered() bool { return s.accepted || s.reset }

// awaitAnswer returns with the lock held, unless ctx ends first. Then it gives the question up.
func (s *podsimSocket) awaitAnswer(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() {
		podsimNet.mu.Lock()
		defer podsimNet.mu.Unlock()
		s.wake()
	})
	defer stop()
	_ = s.await(&s.readDeadline, func() bool { return s.answered() || ctx.Err() != nil })
	if s.answered() {
		return nil
	}
	s.forget()
	podsimlink.Send(podsimlink.Reset, s.number, nil)
	podsimNet.mu.Unlock()
	return mapErr(ctx.Err())
}

func podsimPort(address string) int {
	_, service, _ := SplitHostPort(address)
	port, _ := strconv.Atoi(service)
	return port
}

func podsimLoopback(port int) *TCPAddr { return &TCPAddr{IP: IPv4(127, 0, 0, 1), Port: port} }

func podsimListen(network string, address TCPAddr) (*netFD, error) {
	podsimNet.mu.Lock()
	defer podsimNet.mu.Unlock()
	if address.IP == nil {
		address.IP = IPv6unspecified
	}
	for port := podsimFirstFreePort; address.Port == 0; port-- {
		if podsimNet.listeners[port] == nil {
			address.Port = port
		}
	}
	if podsimNet.listeners[address.Port] != nil {
		return nil, os.NewSyscallError("bind", syscall.EADDRINUSE)
	}
	s := podsimNewSocket(0)
	s.listensOn, podsimNet.listeners[address.Port] = address.Port, s
	podsimlink.Send(podsimlink.Listen, uint32(address.Port), nil)
	return s.fd(network, &address, nil), nil
}

func podsimInterfaces() []Interface {
	return []Interface{{Index: 1, MTU: 65536, Name: "lo", Flags: FlagUp | FlagLoopback | FlagRunning}}
}

func podsimInterfaceAddresses() []Addr {
	return []Addr{&IPNet{IP: IPv4(127, 0, 0, 1), Mask: CIDRMask(8, 32)}}
}
