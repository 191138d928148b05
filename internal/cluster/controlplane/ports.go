package controlplane

import (
	"io"
	"net"
)

// reservePorts returns n loopback ports that the kernel will give to nobody else for about a minute. A port that is
// merely free could be taken in the seconds before its program listens, and most likely by another control plane.
func reservePorts(n int) ([]int, error) {
	ports := make([]int, n)
	for i := range ports {
		var err error
		if ports[i], err = reservePort(); err != nil {
			return nil, err
		}
	}
	return ports, nil
}

// reservePort leaves a port in TIME_WAIT, where it is not free, yet a Go program can listen on it.
func reservePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	caller, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return 0, err
	}
	defer caller.Close()
	callee, err := listener.Accept()
	if err != nil {
		return 0, err
	}
	if err := callee.Close(); err != nil { // The side that closes first is the one that waits.
		return 0, err
	}
	_, err = io.Copy(io.Discard, caller)
	return listener.Addr().(*net.TCPAddr).Port, err
}
