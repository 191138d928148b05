package conns

import (
	"io"
	"net"
	"net/http"
)

// Serve returns at once, and has server answer on conn until that closes.
func Serve(server *http.Server, conn net.Conn) {
	_ = server.Serve(&oneConnection{conn}) // Its error is the listener's.
}

// oneConnection is a listener that has one connection, and then fails.
type oneConnection struct{ conn net.Conn }

func (l *oneConnection) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConnection) Close() error   { return nil }
func (*oneConnection) Addr() net.Addr { return &net.TCPAddr{} }

// Tunnel grants a CONNECT, carries bytes between its client and callee until either ends, and closes both.
func Tunnel(w http.ResponseWriter, callee net.Conn) {
	defer callee.Close()
	caller, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer caller.Close()
	// A failed write or copy means that one side has gone, and closing tells the other.
	_, _ = io.WriteString(caller, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(callee, buffered)
		_ = callee.Close()
	}()
	_, _ = io.Copy(caller, callee)
}
