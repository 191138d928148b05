package cluster

import (
	"context"
)

// A Backend makes clusters.
type Backend interface {
	// Name is "memory", "envtest" or "kind".
	Name() string
	// Capabilities say what it can do.
	Capabilities() Capabilities
	// Run brings up a cluster, hands it to drive, and takes it down again. It may
	// be called from several goroutines: runs that could disturb each other wait
	// their turn. The error is drive's, an [*UnsupportedError], a [*DefectError],
	// or a failure of the harness.
	Run(ctx context.Context, spec *Spec, drive func(context.Context, *Cluster) error) error
	// Close releases whatever the backend shares between runs.
	Close() error
}
