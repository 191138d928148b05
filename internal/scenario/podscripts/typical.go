package podscripts

import (
	"slices"
	"time"

	"github.com/podsim/podsim/kubeletfake"
)

// Typical returns one script for each trouble of a container that no step can cause, of some kinds.
func Typical(c Container, nthPod int, kinds []Kind, childOOMKills bool) (scripts []kubeletfake.PodScript) {
	const repeats, failedPulls = 3, 6 // enough for the kubelet to back off, and to outlast a grace of minutes
	runs := func(run kubeletfake.Run) kubeletfake.ContainerScript {
		if c.Restarts {
			return kubeletfake.ContainerScript{Runs: append(slices.Repeat([]kubeletfake.Run{run}, repeats), c.Usual)}
		}
		return kubeletfake.ContainerScript{Runs: []kubeletfake.Run{run}}
	}
	troubles := []kubeletfake.ContainerScript{runs(kubeletfake.Run{Exit: new(int32(1))})}
	if childOOMKills {
		killed := kubeletfake.Run{WaitFor: c.Usual.WaitFor, After: time.Second, OOMKill: kubeletfake.OOMChild, Exit: new(int32(0))}
		troubles = append(troubles, runs(killed))
	}
	troubles = append(troubles, kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Error: kubeletfake.PullNotFound, Times: failedPulls}})
	for _, script := range troubles {
		whole := kubeletfake.PodScript{Containers: map[string]kubeletfake.ContainerScript{c.Name: script}}
		whole.Match.Nth = nthPod
		if slices.ContainsFunc(kinds, func(k Kind) bool { return k.In(whole) }) {
			scripts = append(scripts, whole)
		}
	}
	return scripts
}
