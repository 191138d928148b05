package kubeletfake_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
)

// How far a write's time may be off, in seconds.
const (
	// promptly allows for the node that was recorded, whose two cores were shared.
	promptly = 3.5
	// oneSync is the longest time between two syncs of a failing pod.
	oneSync = 16
	// onePoll is the period of the slowest control-plane loop, pod garbage collection.
	onePoll = 20
)

// tolerance is how far off the write may be that follows before.
func tolerance(before, w write) float64 {
	failing := func(s corev1.ContainerStatus) bool {
		if waiting := s.State.Waiting; waiting != nil {
			return waiting.Message != ""
		}
		return s.State.Terminated != nil && s.RestartCount > 0
	}
	nodeLost := func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionFalse && c.Reason == ""
	}
	hasCondition := func(match func(corev1.PodCondition) bool) bool {
		return slices.ContainsFunc(w.Status.Conditions, match)
	}
	switch {
	case slices.ContainsFunc(slices.Concat(before.Status.InitContainerStatuses, before.Status.ContainerStatuses), failing):
		return oneSync
	case hasCondition(nodeLost), hasCondition(func(c corev1.PodCondition) bool { return c.Reason == "DeletionByPodGC" }),
		w.NodeName == "" && w.Status.Phase == corev1.PodFailed:
		return onePoll
	default:
		return promptly
	}
}

// whileSandboxFails is the tolerance of a pod whose syncs fail, though no status shows that.
func whileSandboxFails(before, w write) float64 {
	if before.Status.PodIP == "" && w.Status.PodIP != "" {
		return oneSync
	}
	return tolerance(before, w)
}

// compareWrites returns how a run differs from a recording that was stopped at end, or "".
//
// Every write must be the same, field for field. Its time must be right either since the write
// before or since the start. The run may go on with writes that could have come after the end.
func compareWrites(recorded, run []write, end float64, tolerance func(before, w write) float64) string {
	for i, want := range recorded {
		if i == len(run) {
			return fmt.Sprintf("write %d, at %.1f s, is missing:\n%s", i+1, want.T, want.text)
		}
		got := run[i]
		if got.text != want.text {
			return fmt.Sprintf("write %d, at %.1f s, differs (-real +fake, at %.1f s):\n%s",
				i+1, want.T, got.T, cmp.Diff(strings.Split(want.text, "\n"), strings.Split(got.text, "\n")))
		}
		if i == 0 {
			continue
		}
		off := got.T - want.T
		if drift := run[i-1].T - recorded[i-1].T; min(math.Abs(off), math.Abs(off-drift)) > tolerance(recorded[i-1], want) {
			return fmt.Sprintf("write %d came at %.1f s, not %.1f s", i+1, got.T, want.T)
		}
	}
	if n := len(recorded); len(run) > n {
		last, extra := recorded[n-1], run[n]
		if last.T+extra.T-run[n-1].T+tolerance(last, extra) < end {
			return fmt.Sprintf("write %d, at %.1f s, was not recorded:\n%s", n+1, extra.T, extra.text)
		}
	}
	return ""
}

// controlPlaneReasons are those of Events that do not come from the kubelet.
var controlPlaneReasons = []string{"Scheduled", "FailedScheduling", "Preempted", "NodeNotReady", "TaintManagerEviction"}

// countEvents gives the highest count that each kind of Event had by a time.
func countEvents(events []event, by float64) map[string]int32 {
	counts := map[string]int32{}
	for _, e := range events {
		if e.T <= by && !slices.Contains(controlPlaneReasons, e.Reason) {
			kind := strings.Join([]string{e.Type, e.Reason, e.FieldPath, mask(e.Message, "default")}, " | ")
			counts[kind] = max(counts[kind], e.Count)
		}
	}
	return counts
}

// compareEvents returns how a run's Events differ from those recorded up to end.
//
// Both must have the same kinds, by type, reason, container and message. Each recorded count must be
// one that the run had within a sync of the end. Those that count syncs or probes may be off by one,
// or by a tenth, since the jitter of each period adds up.
func compareEvents(recorded, run []event, end float64) []string {
	want, least, most := countEvents(recorded, end), countEvents(run, end-oneSync), countEvents(run, end+oneSync)
	var problems []string
	for kind, count := range want {
		var slack int32
		if strings.HasPrefix(kind, "Warning") || strings.Contains(kind, "BackOff") || strings.Contains(kind, "already present") {
			slack = max(1, count/10)
		}
		if most[kind] == 0 || count < least[kind]-slack || count > most[kind]+slack {
			problems = append(problems, fmt.Sprintf("%s: recorded %d times, written %d to %d", kind, count, least[kind], most[kind]))
		}
	}
	for kind := range countEvents(run, end-promptly) {
		if want[kind] == 0 {
			problems = append(problems, kind+": not recorded")
		}
	}
	slices.Sort(problems)
	return problems
}
