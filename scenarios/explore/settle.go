package explore

import (
	"cmp"
	"time"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// settleFor returns the target's time to settle plus what the scripts may use up of it, or nil if that is little.
// Scripts go on after the last step, and a controller need converge only once they have ended.
func (e *Explorer) settleFor(scripts []kubeletfake.PodScript) *time.Duration {
	var lasting time.Duration
	for _, script := range scripts {
		for _, container := range script.Containers {
			lasting += lasts(container)
		}
	}
	settle := cmp.Or(e.target.Settle, scenarios.DefaultSettle)
	if e.target.Exploration.FaultsPersist || lasting <= settle/10 {
		return nil
	}
	if e.virtual() {
		return new(settle + lasting)
	}
	// A scenario whose own time is past the limit would be skipped when it is run from its file.
	if settle >= scenarios.DefaultRealTimeLimit {
		return nil
	}
	return new(min(settle+lasting, scenarios.DefaultRealTimeLimit))
}

// lasts returns the longest that a script can hold its container up.
func lasts(script kubeletfake.ContainerScript) (total time.Duration) {
	if pull := script.Pull; pull != nil {
		total += pull.Takes + backOff(pull.Times)
	}
	for _, run := range script.Runs {
		total += run.After + run.ReadyAfter
	}
	for _, hook := range []*kubeletfake.Hook{script.PostStart, script.PreStop} {
		if hook != nil {
			total += hook.Takes
		}
	}
	return total + backOff(len(script.Runs)-1)
}

// backOff returns how long the kubelet pauses, in all, over some failures. Each pause ends only at a sync of the pod.
func backOff(failures int) (total time.Duration) {
	const first, longest, sync = 10 * time.Second, 5 * time.Minute, 15 * time.Second
	for pause := first; failures > 0; failures, pause = failures-1, min(2*pause, longest) {
		total += pause + sync
	}
	return total
}
