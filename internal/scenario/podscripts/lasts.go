package podscripts

import (
	"time"

	"github.com/podsim/podsim/kubeletfake"
)

// Lasts returns the longest that a script can hold its pod up.
func Lasts(script kubeletfake.PodScript) (total time.Duration) {
	if script.Sandbox != nil {
		total += time.Duration(script.Sandbox.Times) * failedSync
	}
	for _, volume := range script.Volumes {
		const first, longest = 500 * time.Millisecond, 122 * time.Second
		total += pauses(volume.Times, first, longest)
	}
	for _, container := range script.Containers {
		total += containerLasts(container)
	}
	return total
}

// failedSync is the longest that a kubelet waits before it turns to a pod again that it could not start.
const failedSync = 15 * time.Second

func containerLasts(script kubeletfake.ContainerScript) (total time.Duration) {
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
func backOff(failures int) time.Duration {
	const first, longest = 10 * time.Second, 5 * time.Minute
	return pauses(failures, first, longest) + time.Duration(max(0, failures))*failedSync
}

// pauses adds up one for each failure, each twice as long as the one before.
func pauses(failures int, first, longest time.Duration) (total time.Duration) {
	for pause := first; failures > 0; failures, pause = failures-1, min(2*pause, longest) {
		total += pause
	}
	return total
}
