package apiserver

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/apiserver/intercept"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// A request lets go of the server's lock while it calls a webhook, which may itself read and write. So before it changes
// the store it checks that what it built on is still there. If not it starts again, as on a real server.

// requestTimeout is how long kube-apiserver gives a write.
const requestTimeout = 34 * time.Second

var errOvertaken = errors.New("the object changed while a webhook was called")

func (s *Server) host(r *request) intercept.Host {
	return intercept.Host{
		Store: &s.store, Catalog: s.catalog.Load(), Caller: s.webhooks, Warn: r.warn, Authorizer: s.authorizer(),
		Unlocked: func(calls func(context.Context)) error { return s.unlocked(r.sent(), calls) },
		NewUID:   func() types.UID { return newUID(s.reviews) },
	}
}

func (s *Server) unlocked(r *request, calls func(context.Context)) error {
	ctx := r.http.Context()
	if r.verb != "watch" {
		if r.deadline.IsZero() {
			r.deadline = time.Now().Add(r.timeout())
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, r.deadline)
		defer cancel()
	}
	r.waited = true
	s.mu.Unlock()
	defer s.mu.Lock()
	switch {
	case ctx.Err() != nil:
	case s.webhooks == nil:
		calls(ctx)
	default:
		s.webhooks.Await(r.actor, func() { calls(ctx) })
	}
	if err := ctx.Err(); err != nil {
		return apierrors.NewTimeoutError("request did not complete within requested timeout - "+err.Error(), 0)
	}
	return nil
}

func (r *request) timeout() time.Duration {
	if asked, err := time.ParseDuration(r.query.Get("timeout")); err == nil && asked > 0 {
		return min(asked, requestTimeout)
	}
	return requestTimeout
}

// persist handles a request until nothing overtakes it. The request's deadline ends that.
func (s *Server) persist(r *request, handle handler) (reply, error) {
	for {
		answer, err := handle(r)
		if !errors.Is(err, errOvertaken) {
			return answer, err
		}
		kind := s.served(r.kind)
		if kind == nil {
			return reply{}, errNoSuchPath
		}
		r.kind, r.sent().waited = kind, false
	}
}

// served returns the kind as its CRD now has it, or nil.
func (s *Server) served(kind *kinds.Kind) *kinds.Kind {
	return s.catalog.Load().Find(kind.GroupVersion().WithResource(kind.Resource))
}

// checkNotOvertaken comes between a write's last call of a webhook and its change to the store. On creation, old is nil.
func (s *Server) checkNotOvertaken(r *request, obj kinds.Object, old *store.Version) error {
	if !r.sent().waited {
		return nil
	}
	overtaken := s.served(r.kind) == nil || r.kind == kinds.Service && s.addresses.lost(obj, old)
	if old == nil && r.namespace != "" {
		overtaken = overtaken || s.store.Get(kinds.Namespace, "", r.namespace) == nil
	}
	if r.name != "" {
		overtaken = overtaken || s.store.Get(r.kind, r.namespace, r.name) != old
	}
	if overtaken {
		return errOvertaken
	}
	return nil
}
