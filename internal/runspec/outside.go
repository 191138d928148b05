package runspec

import "github.com/podsim/podsim/internal/outside"

// These two are not methods, so that users do not see them on Env.

// WithOutside returns env with access to the run's outside state.
func WithOutside(env Env, client *outside.Client) Env {
	env.outside = client
	return env
}

// OutsideOf returns what [WithOutside] gave, or nil.
func OutsideOf(env Env) *outside.Client { return env.outside }
