package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// A call is a connection on which podsim answers.
type call struct {
	net.Conn
	buffered *bufio.Reader
}

func (c call) Read(p []byte) (int, error) { return c.buffered.Read(p) }
func (c call) CloseWrite() error          { return c.Conn.(*net.TCPConn).CloseWrite() }

func openCall(base, what string, query url.Values) (call, error) {
	request, err := http.NewRequest(http.MethodPost, base+"/"+what+"?"+query.Encode(), nil) //nolint:noctx // Only a signal ends a stub.
	if err != nil {
		return call{}, err
	}
	conn, err := net.Dial("tcp", request.URL.Host) //nolint:noctx // Likewise.
	if err != nil {
		return call{}, err
	}
	c := call{conn, bufio.NewReader(conn)}
	var response *http.Response
	if err = request.Write(conn); err == nil {
		response, err = http.ReadResponse(c.buffered, request) //nolint:bodyclose // It is the connection.
	}
	if err == nil && response.StatusCode != http.StatusSwitchingProtocols {
		err = refusal(what, response)
	}
	if err != nil {
		_ = conn.Close()
	}
	return c, err
}

// runCommand is the command that podsim says it is.
func runCommand(base string, args []string) (int32, error) {
	c, err := openCall(base, protocol.Exec, url.Values{protocol.CommandParam: args})
	if err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(c, os.Stdin) // A command need not read its input.
		_ = c.CloseWrite()
	}()
	for stream := json.NewDecoder(c); err == nil; {
		var next protocol.Output
		switch err = stream.Decode(&next); {
		case err != nil:
		case next.Exit != nil:
			return *next.Exit, nil
		case next.Error != "":
			err = errors.New(next.Error)
		case next.IsStderr:
			_, err = os.Stderr.Write(next.Data)
		default:
			_, err = os.Stdout.Write(next.Data)
		}
	}
	return 0, err
}

// listen opens each port when its time has come, and yields why one could not be opened.
func listen(base string, ports map[int32]time.Duration) <-chan error {
	failures := make(chan error, len(ports))
	for port, opens := range ports {
		time.AfterFunc(opens, func() {
			// If another container of the pod has the port, podsim still says which of them answers.
			if err := passOn(base, strconv.Itoa(int(port))); !errors.Is(err, syscall.EADDRINUSE) {
				failures <- err
			}
		})
	}
	return failures
}

// passOn hands each connection to a port to podsim.
func passOn(base, port string) error {
	listener, err := net.Listen("tcp", ":"+port) //nolint:noctx // It lasts as long as the process.
	if err != nil {
		return err
	}
	for {
		caller, err := listener.Accept()
		if err != nil {
			return err
		}
		go func() {
			if callee, err := openCall(base, protocol.Connect, url.Values{protocol.PortParam: {port}}); err == nil {
				protocol.Join(caller, caller, callee)
			} else {
				protocol.Reset(caller)
			}
		}()
	}
}
