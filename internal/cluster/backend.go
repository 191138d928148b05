package cluster

import (
	"context"

	"github.com/podsim/podsim/internal/runspec"
)

// A Backend makes clusters.
type Backend interface {
	// Name is "memory", "envtest" or "kind".
	Name() string
	// Capabilities say what it can do.
	Capabilities() runspec.Capabilities
	// Run brings up a cluster, hands it to drive, and takes it down again. It may
	// be called from several goroutines: runs that could disturb each other wait
	// their turn. The error is drive's, an [*runspec.UnsupportedError], a [*runspec.DefectError],
	// or a failure of the harness.
	Run(ctx context.Context, spec *runspec.Spec, drive func(context.Context, *Cluster) error) error
	// Close releases whatever the backend shares between runs.
	Close() error
}
