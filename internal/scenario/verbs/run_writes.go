package verbs

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/sim/trace"
)

// webhookRetry is the pause before a step repeats a request for which a webhook was down.
const webhookRetry = 500 * time.Millisecond

// write makes a step's request. While a webhook is down it tries again, as a person or a deployment tool would. If that
// lasts, or if admission denies the request, the step fails: both depend on the state of the cluster.
func (r *Run) write(ctx context.Context, request func() error) error {
	for deadline := time.Now().Add(r.Patience); ; {
		switch err := request(); {
		case upstream.AdmissionDenied(err):
			said := r.Secrets.Scrubber()(err.Error())
			r.Cluster.Note(trace.Entry{Change: trace.Change{Type: trace.Refused}, Refusal: "a step was denied: " + said})
			if broken := r.Reader.Pass(ctx, 0); broken != nil { // A trace ends with the last entry that was read.
				return broken
			}
			return r.failf("%v", err)
		case !upstream.WebhookFailed(err):
			return err
		case !time.Now().Before(deadline):
			return r.failf("a webhook gave no answer for %s: %v", r.Patience, err)
		}
		if err := r.Reader.Pass(ctx, webhookRetry); err != nil {
			return err
		}
	}
}

// refused tells a write that lost a race with the cluster, which fails the
// scenario, from one that could never succeed, which is bad input.
func (r *Run) refused(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return r.failf("%v", err)
	}
	return err
}
