package explorer

import (
	"time"
)

// pace is how long a backend can afford to wait.
type pace struct {
	// watching is how long an undisturbed subject is left alone, and milestone how long a state is waited for.
	watching, milestone time.Duration
	// In the systematic pass, an outage outlasts common time-outs, and a stale cache a controller's expectations of it.
	outage, stale, briefly time.Duration
	pauses                 []time.Duration
	lags                   []time.Duration
	// repeats are how often a pull or a start fails; each doubles the kubelet's back-off.
	repeats []int
}

var (
	// The longer pauses outlast a node's grace period, pod GC, taint eviction and common time-outs.
	virtualPace = pace{
		watching: 2 * time.Minute, milestone: time.Minute, outage: 6 * time.Minute, stale: 70 * time.Second, briefly: 20 * time.Second,
		pauses: []time.Duration{
			5 * time.Second, 100 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second, 12 * time.Second, 15 * time.Second,
			35 * time.Second, 70 * time.Second, 2 * time.Minute, 6 * time.Minute, 20 * time.Minute,
		},
		lags:    []time.Duration{5 * time.Second, time.Second, 20 * time.Second, 2 * time.Minute},
		repeats: []int{1, 2, 3, 6},
	}
	realPace = pace{
		watching: 5 * time.Second, milestone: 5 * time.Second,
		pauses:  []time.Duration{2 * time.Second, 100 * time.Millisecond, time.Second, 5 * time.Second},
		lags:    []time.Duration{2 * time.Second, 500 * time.Millisecond},
		repeats: []int{1},
	}
)

// scriptDelays is how many of the first pauses a script may use for anything but a pull. Those are under a minute.
const scriptDelays = 8

// A budget is how many runs each part of shrinking may take.
type budget struct{ plans, scenarios int }

var (
	virtualBudget = budget{plans: 80, scenarios: 400}
	realBudget    = budget{plans: 1, scenarios: 12}
)
