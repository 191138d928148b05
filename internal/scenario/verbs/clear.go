package verbs

import (
	"context"
)

// Clear lifts the API and watch faults.
type Clear struct{}

func init() {
	define(verb[Clear]{
		name: "clear", help: "Lifts the api and watch faults.",
		removesNothing: true, onController: true,
		play: func(_ context.Context, r *Run, _ *Clear) error {
			r.Cluster.Clear()
			return nil
		},
	})
}
