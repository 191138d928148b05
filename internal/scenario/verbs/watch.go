package verbs

import (
	"context"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

type watchFault = runspec.WatchFault

func init() {
	define(verb[watchFault]{
		name: "watch", help: "Makes the controller's cache run behind or stand still.",
		removesNothing: true, onController: true,
		check: func(c Checker, at yamlfile.Path, f *watchFault) {
			c.Resource(at, f.Resource)
			lags, holds, releases := f.Lag != 0, f.Hold, f.Release != ""
			c.Need(lags || holds || releases, at.To("lag"), `"watch" needs "lag", "hold" or "release"`)
			c.Conflict(lags && holds, at, "lag", "hold")
			c.Conflict(lags && releases, at, "lag", "release")
			c.Conflict(holds && releases, at, "hold", "release")
			checkRequests(c, at, f.After)
		},
		play: func(_ context.Context, r *Run, f *watchFault) error {
			if f.Release != "" {
				return r.arm(Armed{Armed: r.Cluster.FaultWatch(*f), Idle: "nothing was held"})
			}
			return r.arm(Armed{Armed: r.Cluster.FaultWatch(*f), Idle: "it kept no event from the controller", NeedsRequest: true})
		},
		faults: watchFaults,
		undo: func(f *watchFault) []Step {
			switch {
			case f.Hold:
				return []Step{{Watch: &watchFault{Release: runspec.ReleaseLatest}}, {Watch: &watchFault{Release: runspec.ReleaseAll}}}
			case f.Lag > 0:
				return []Step{{Clear: &Clear{}}}
			}
			return nil
		},
		simpler: func(f watchFault) []watchFault { return []watchFault{with(f, func(f *watchFault) { f.After = nil })} },
		effect:  func(f trace.Fault) Effect { return Effect{Undoes: f.Kind == "watch/release"} },
	})
}

func watchFaults(k *Knowledge) []Fault {
	resource := func(d Dice) string { return Choose(d, "watched", append([]string{""}, k.Watched...)...) }
	hold := func(d Dice) Step {
		return Step{Watch: &watchFault{Resource: resource(d), Hold: true, After: k.drawAfter(d, 2)}}
	}
	lag := func(d Dice) Step {
		return Step{Watch: &watchFault{Resource: resource(d), Lag: Choose(d, "lag", k.Lags...), After: k.drawAfter(d, 4)}}
	}
	return []Fault{
		{Name: "watch/hold", Weight: 3, SoakWeight: 6, SoakLasts: controllerOutage, Early: true, Draw: drawing(hold)},
		{Name: "watch/lag", Weight: 2, SoakWeight: 6, SoakLasts: controllerOutage, Early: true, Draw: drawing(lag)},
	}
}

// WithoutIdleReleases drops each release whose hold is not among the steps, as when that had no effect and was left out.
func WithoutIdleReleases(steps []Step) []Step {
	held := false
	return slices.DeleteFunc(steps, func(step Step) bool {
		switch f := step.Watch; {
		case step.Clear != nil:
			held = false
		case f == nil || f.Lag > 0:
		case f.Hold:
			held = true
		case !held:
			return true
		default: // after a release of one resource, others may still be held
			held = f.Resource != ""
		}
		return false
	})
}
