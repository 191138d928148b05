package faults

import (
	"io"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/clients"
	"github.com/podsim/podsim/internal/cluster/conns"
	"github.com/podsim/podsim/internal/runspec"
)

const (
	// timeoutAfter is shorter than an API server's minute, so that it fits a real clock.
	timeoutAfter = 5 * time.Second
	// throttleAfter stands for the wait in a server's queue, and for client-go's retries.
	throttleAfter = time.Second
)

// delayOf is how long the controller waits for the failure.
func delayOf(f runspec.Failure) time.Duration {
	switch f {
	case runspec.Timeout:
		return timeoutAfter
	case runspec.Throttle:
		return throttleAfter
	default:
		return 0
	}
}

// A brokenBody ends with a reset after its first byte.
type brokenBody struct {
	io.ReadCloser
	begun bool
}

func (b *brokenBody) Read(p []byte) (int, error) {
	if b.begun {
		return 0, conns.ErrReset
	}
	n, err := b.ReadCloser.Read(p[:min(1, len(p))])
	b.begun = n > 0 || err != nil
	return n, nil
}

// errorResponse has no Retry-After header, or client-go would try ten times more and the controller see nothing.
// The Status suggests the delay, as it does when client-go has given up.
func errorResponse(req *http.Request, cause *apierrors.StatusError) *http.Response {
	return clients.StatusResponse(req, cause.ErrStatus)
}

func statusOf(cause *apierrors.StatusError) *metav1.Status {
	status := cause.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	return &status
}
