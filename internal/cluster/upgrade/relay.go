package upgrade

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
)

// Stream returns the connection that a response has switched to, or nil if it is an ordinary response.
func Stream(resp *http.Response) io.ReadWriteCloser {
	if resp.StatusCode != http.StatusSwitchingProtocols {
		return nil
	}
	stream, _ := resp.Body.(io.ReadWriteCloser)
	return stream
}

// Relay has api answer a client's request for an upgrade, carries bytes both ways until either side ends, and closes the
// connection. If api fails, it leaves the connection to the caller. The request's context ends when the client has gone.
// fromClient may hold some of the client's bytes already.
func Relay(api http.RoundTripper, req *http.Request, client io.WriteCloser, fromClient io.Reader) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	unhook := context.AfterFunc(req.Context(), cancel)
	resp, err := api.RoundTrip(req.WithContext(ctx))
	unhook() // From here on, what the client has written before it went must still arrive.
	if err != nil {
		return
	}
	defer client.Close()
	defer resp.Body.Close()
	// A failed write or copy means that one side has gone, and closing tells the other.
	server := Stream(resp)
	if server == nil {
		resp.ProtoMajor, resp.ProtoMinor, resp.Close = 1, 1, true
		_ = resp.Write(client)
		return
	}
	_ = writeHead(client, resp.StatusCode, resp.Header)
	go func() {
		_, _ = io.Copy(server, fromClient)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func writeHead(to io.Writer, code int, header http.Header) error {
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %d %s\r\n", code, http.StatusText(code))
	_ = header.Write(&head) // A buffer takes every write.
	head.WriteString("\r\n")
	_, err := head.WriteTo(to)
	return err
}
