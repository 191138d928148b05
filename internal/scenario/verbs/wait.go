package verbs

import (
	"context"
	"time"
)

func init() {
	define(verb[time.Duration]{
		name: "wait", help: "Lets time pass.", form: Form{NeedsArgs: true, Empty: `"wait" needs a duration, such as 30s`},
		removesNothing: true,
		waits:          func(d *time.Duration) (certain, longest time.Duration) { return *d, 0 },
		play:           func(ctx context.Context, r *Run, d *time.Duration) error { return r.Reader.Pass(ctx, *d) },
		simpler: func(d time.Duration) []time.Duration {
			return []time.Duration{5 * time.Second, time.Minute, d.Round(time.Second)}
		},
	})
}

// Wait returns a step that lets time pass.
func Wait(d time.Duration) Step { return Step{Wait: &d} }

// JoinWaits returns one wait for two, if both steps are waits.
func JoinWaits(first, second Step) (_ Step, ok bool) {
	if first.Wait == nil || second.Wait == nil {
		return Step{}, false
	}
	return Wait(*first.Wait + *second.Wait), true
}
