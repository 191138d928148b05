package kindcluster

import (
	"context"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/podsim/podsim/kind/internal/dockernode"
)

// Provide puts an image on every worker.
func (c *Cluster) Provide(ctx context.Context, name string, archive func() []byte) error {
	return c.onWorkers(func(worker *dockernode.Node) error { return worker.Provide(ctx, name, archive) })
}

// realImages returns a test for the user's own images: those loaded into the nodes, and those with
// one of the prefixes.
func realImages(loaded, prefixes []string) func(image string) bool {
	return func(image string) bool {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(image, prefix) }) {
			return true
		}
		name, err := reference.ParseDockerRef(image)
		return err == nil && slices.Contains(loaded, name.String())
	}
}
