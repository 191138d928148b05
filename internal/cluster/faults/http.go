package faults

import (
	"bytes"
	"context"
	"io"
	"net/http"
)

func succeeded(resp *http.Response) bool { return resp.StatusCode < http.StatusMultipleChoices }

func readBody(req *http.Request) ([]byte, error) {
	if req.Body == nil {
		return nil, nil
	}
	defer req.Body.Close()
	return io.ReadAll(req.Body)
}

// withBody sets the body of a request, which must be the caller's own copy.
func withBody(req *http.Request, body []byte) *http.Request {
	req.Body, req.GetBody, req.ContentLength, req.TransferEncoding = nil, nil, int64(len(body)), nil
	if len(body) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	return req
}

// statusCodeOf sends a request, and returns 0 if there is no answer.
func statusCodeOf(transport http.RoundTripper, req *http.Request) int {
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

// A closeHook is a body that reports when it is closed.
type closeHook struct {
	io.ReadCloser
	closed func()
}

func (h closeHook) Close() error {
	defer h.closed()
	return h.ReadCloser.Close()
}

// endingWith returns an upgraded connection that is closed when ctx ends, and reports when its user closes it.
func endingWith(ctx context.Context, stream io.ReadWriteCloser, closed func()) io.ReadWriteCloser {
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	return struct {
		io.ReadCloser
		io.Writer
	}{closeHook{stream, closed}, stream}
}
