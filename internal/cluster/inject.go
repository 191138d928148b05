package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// timeoutAfter is shorter than an API server's minute, so that it fits a real clock.
	timeoutAfter = 5 * time.Second
	// throttleAfter stands for the wait in a server's queue, and for client-go's retries.
	throttleAfter = time.Second
)

// errConnectionReset is what net/http returns when the peer resets the connection.
var errConnectionReset error = &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)}

// delay is how long the controller waits for the failure.
func delayOf(f Failure) time.Duration {
	switch f {
	case Timeout:
		return timeoutAfter
	case Throttle:
		return throttleAfter
	default:
		return 0
	}
}

// inject fails a request. A lost response needs a success to lose, and a conflict
// the server's refusal; without them the fault has not fired and stays armed.
func (t *faultyTransport) inject(req *http.Request, call call, failure Failure) (resp *http.Response, fired bool, err error) {
	switch failure {
	case LostResponse:
		return t.loseResponse(req, call)
	case Conflict:
		competed := t.faults.compete(req, call)
		resp, err = t.forward(req, call)
		return resp, competed && err == nil && call.lostRace(resp), err
	case Throttle:
		return errorResponse(req, apierrors.NewTooManyRequests("too many requests (injected by podsim)", 1)), true, nil
	case Timeout:
		return errorResponse(req, apierrors.NewTimeoutError("the request did not complete in time (injected by podsim)", 0)), true, nil
	default:
		return errorResponse(req, apierrors.NewInternalError(errors.New("injected by podsim"))), true, nil
	}
}

func (t *faultyTransport) loseResponse(req *http.Request, call call) (resp *http.Response, fired bool, err error) {
	if resp, err = t.forward(req, call); err != nil || !succeeded(resp) {
		return resp, false, err
	}
	// Clients send a read again, unseen, if its connection breaks before the answer has begun.
	if call.verb == Get || call.verb == List {
		resp.Body = &brokenBody{ReadCloser: resp.Body}
		return resp, true, nil
	}
	_ = resp.Body.Close()
	return nil, true, errConnectionReset
}

// A brokenBody ends with a reset after its first byte.
type brokenBody struct {
	io.ReadCloser
	begun bool
}

func (b *brokenBody) Read(p []byte) (int, error) {
	if b.begun {
		return 0, errConnectionReset
	}
	n, err := b.ReadCloser.Read(p[:min(1, len(p))])
	b.begun = n > 0 || err != nil
	return n, nil
}

// errorResponse has no Retry-After header, or client-go would try ten times more and the controller see nothing.
// The Status suggests the delay, as it does when client-go has given up.
func errorResponse(req *http.Request, cause *apierrors.StatusError) *http.Response {
	status := statusOf(cause)
	body, _ := json.Marshal(status) // a Status always encodes
	return &http.Response{
		StatusCode: int(status.Code), Status: http.StatusText(int(status.Code)), Request: req,
		Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}
}

func statusOf(cause *apierrors.StatusError) *metav1.Status {
	status := cause.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return &status
}
