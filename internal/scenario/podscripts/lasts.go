package podscripts

import (
	"time"

	"github.com/podsim/podsim/kubeletfake"
)

// Lasts returns the longest that a script can hold its container up.
func Lasts(script kubeletfake.ContainerScript) (total time.Duration) {
	if pull := script.Pull; pull != nil {
		total += pull.Takes + backOff(pull.Times)
	}
	for _, run := range script.Runs {
		after := run.After
		if wait := run.WaitFor; wait != nil && wait.Otherwise != nil {
			after = max(after, wait.Otherwise.After)
		}
		total += after + run.ReadyAfter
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
