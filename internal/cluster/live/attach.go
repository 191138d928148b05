package live

import (
	"context"
	"errors"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/runspec"
)

// Attach is [cluster.Backend.Run] on a cluster that is already there, with an administrator's config. The run gets a new
// namespace. Afterwards that goes, with whatever the run created elsewhere; only the spec's CRDs stay.
//
// Calls that overlap and have the same config pointer share their watches, and wait their turn if they could
// disturb each other.
func Attach(
	ctx context.Context, config *rest.Config, options Options, spec *runspec.Spec, drive func(context.Context, *cluster.Cluster) error,
) error {
	shared, leave := attachments.join(config)
	return errors.Join(shared.run(ctx, options, spec, drive), leave())
}

// attachments holds the clusters on which Attach is running something.
var attachments = attachmentSet{byConfig: map[*rest.Config]*attachment{}}

type attachmentSet struct {
	mu       sync.Mutex
	byConfig map[*rest.Config]*attachment
}

type attachment struct {
	*pool
	calls int
}

func (s *attachmentSet) join(config *rest.Config) (_ *pool, leave func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a := s.byConfig[config]
	if a == nil {
		a = &attachment{pool: newPool(1, func(ctx context.Context) (*connection, error) { return connect(ctx, config) })}
		s.byConfig[config] = a
	}
	a.calls++
	return a.pool, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if a.calls--; a.calls > 0 {
			return nil
		}
		delete(s.byConfig, config)
		return a.close()
	}
}
