package protocol

import (
	"io"
	"net"
	"time"
)

// What a stub asks podsim to answer, as a POST beneath its URL. After a 101 the connection is the call's.
const (
	// Exec runs the command in CommandParam. The stub sends its input, and reads a stream of [Output].
	Exec         = "exec"
	CommandParam = "command"
	// Connect carries the bytes of a connection to the port in PortParam.
	Connect   = "connect"
	PortParam = "port"
)

// Output is something that a command prints, or else how it ends.
type Output struct {
	Data     []byte `json:",omitempty"`
	IsStderr bool   `json:",omitempty"`
	Exit     *int32 `json:",omitempty"`
	// Error is why it has no exit code.
	Error string `json:",omitempty"`
}

// halfOpenLimit is how long a callee has to answer once its caller has finished. A caller that has gone looks the same.
const halfOpenLimit = 5 * time.Second

// Join carries bytes between a caller, whose own are read from fromCaller, and a callee. It closes both once the callee has ended.
// If either breaks, the caller's connection is reset.
func Join(caller net.Conn, fromCaller io.Reader, callee net.Conn) {
	defer caller.Close()
	defer callee.Close()
	go func() {
		_, _ = io.Copy(callee, fromCaller) // The other direction tells of what breaks.
		if half, ok := callee.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
		_ = callee.SetReadDeadline(time.Now().Add(halfOpenLimit))
	}()
	if _, err := io.Copy(caller, callee); err != nil {
		Reset(caller)
	}
}

// Reset breaks a connection.
func Reset(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0) // It fails only if the peer has gone.
	}
	_ = conn.Close()
}
