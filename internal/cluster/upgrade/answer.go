package upgrade

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"

	"github.com/podsim/podsim/internal/cluster/conns"
)

// Answer returns what a handler in this process answers to a request. The handler may hijack the connection, which is
// closed when it returns. Its request's context ends when the client has closed the response's body.
func Answer(req *http.Request, handler http.HandlerFunc) (*http.Response, error) {
	client, server := conns.NewStreamPipe()
	go func() {
		defer server.Close()
		handler(&responseWriter{conn: server, header: http.Header{}}, req.WithContext(server.Open))
	}()
	defer context.AfterFunc(req.Context(), func() { _ = client.Close() })()
	fromServer := bufio.NewReader(client)
	resp, err := http.ReadResponse(fromServer, req)
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	var body io.Reader = resp.Body
	if resp.StatusCode == http.StatusSwitchingProtocols {
		body = fromServer
	}
	resp.Body = struct {
		io.Reader
		io.WriteCloser
	}{body, client}
	return resp, nil
}

// A responseWriter writes a response whose body ends with the connection.
type responseWriter struct {
	conn   net.Conn
	header http.Header
	begun  bool
}

func (w *responseWriter) Header() http.Header { return w.header }

func (w *responseWriter) WriteHeader(code int) {
	if !w.begun {
		w.begun = true
		_ = writeHead(w.conn, code, w.header) // It fails only if the client has gone.
	}
}

func (w *responseWriter) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.conn.Write(p)
}

func (w *responseWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return w.conn, bufio.NewReadWriter(bufio.NewReader(w.conn), bufio.NewWriter(w.conn)), nil
}
