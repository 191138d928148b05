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
func podsimDial(ctx context.Context, network, address string) (Conn, error) {
	if _, _, err := SplitHostPort(address); err != nil {
		return nil, &OpError{Op: "dial", Net: network, Err: err}
	}
	fd, err := podsimConnect(ctx, network, address)
	if err != nil {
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
		return podsimConnect(ctx, network, raddr.String())
	case podsimIsTCP(network):
		return podsimListen(network, *laddr.(*TCPAddr))
	case raddr != nil:
		podsimlink.Refuse("connect to " + raddr.String() + " over " + network)
		return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
	}
	podsimlink.Refuse("listen over " + network)
	return nil, os.NewSyscallError("socket", syscall.EACCES)
}

func podsimConnect(ctx context.Context, network, address string) (*netFD, error) {
	if err := ctx.Err(); err != nil {
		return nil, mapErr(err)
	}
	podsimNet.mu.Lock()
	podsimNet.dials++
	s := podsimNewSocket(2*podsimNet.dials - 1)
	podsimlink.Send(podsimlink.Dial, s.number, []byte(address))
	podsimNet.mu.Unlock()
	// The answer takes no time, so there is no call to watch ctx.
	_ = s.await(&s.readDeadline, func() bool { return s.accepted || s.reset })
	defer podsimNet.mu.Unlock()
	if !s.accepted {
		s.forget()
		return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
	}
	remote := podsimLoopback(0)
	if parsed, err := netip.ParseAddrPort(address); err == nil {
		remote = TCPAddrFromAddrPort(parsed)
	} else {
		remote.Port = podsimPort(address)
	}
	return s.fd(network, podsimLoopback(s.ownPort()), remote), nil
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

// podsimLookUp knows no name but localhost.
func podsimLookUp(host string) ([]IPAddr, error) {
	if host == "localhost" {
		return []IPAddr{{IP: IPv4(127, 0, 0, 1)}}, nil
	}
	return nil, podsimNoSuchHost(host)
}

func podsimLookUpHost(host string) ([]string, error) {
	if _, err := podsimLookUp(host); err != nil {
		return nil, err
	}
	return []string{"127.0.0.1"}, nil
}

func podsimNoSuchHost(host string) error {
	podsimlink.Refuse("look up " + host)
	return newDNSError(errNoSuchHost, host, "")
}

func podsimInterfaces() []Interface {
	return []Interface{{Index: 1, MTU: 65536, Name: "lo", Flags: FlagUp | FlagLoopback | FlagRunning}}
}

func podsimInterfaceAddresses() []Addr {
	return []Addr{&IPNet{IP: IPv4(127, 0, 0, 1), Mask: CIDRMask(8, 32)}}
}
