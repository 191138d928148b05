package verbs

import (
	"context"
)

// Clear lifts the faults on API requests, watches and answers.
type Clear struct{}

func init() {
	define(verb[Clear]{
		name: "clear", help: "Lifts the api, watch and answer faults.",
		removesNothing: true, onController: true,
		play: func(_ context.Context, r *Run, _ *Clear) error {
			r.Cluster.Clear()
			return nil
		},
	})
}
