package intercept

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/webhooks"
)

// Host is the API server, as one request uses it. Whoever uses a Host holds the server's lock.
type Host struct {
	Store      *store.Store
	Catalog    *kinds.Catalog
	Authorizer authorizer.Authorizer
	Caller     webhooks.Caller
	// Unlocked runs calls without the lock. It fails if the request has ended meanwhile.
	Unlocked func(calls func(context.Context)) error
	// NewUID names an admission review.
	NewUID func() types.UID
	// Warn adds a warning to the request's answer.
	Warn func(text string)
}

// Configured reports whether the store holds anything that might intercept a write.
func Configured(s *store.Store) bool {
	return !s.Empty(kinds.MutatingWebhooks) || !s.Empty(kinds.ValidatingWebhooks) || !s.Empty(kinds.PolicyBinding)
}
