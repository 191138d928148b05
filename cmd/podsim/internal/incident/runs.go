package incident

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/restart"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	// mostListed is the most restarts that get a line each. Past it, all runs are alike.
	mostListed = 20
	// mostReboots is the most restarts that are put down to reboots.
	mostReboots = 3
	// A run lasts as long as it did, up to longestRun. One of seenRun is sure to be seen running.
	longestRun = time.Minute
	seenRun    = 2 * time.Second
	// missingProgram is why a start failed, where nothing says.
	missingProgram = "no such file"
)

// scriptRuns scripts a container's restarts, which mostly end as earlier did, and then its final run.
func (p *planner) scriptRuns(c *container, restarts int32, earlier *corev1.ContainerStateTerminated, final kubeletfake.Run) {
	crash := kubeletfake.Run{After: seenRun, Exit: ptr.To[int32](1)}
	if earlier != nil && !byReboot(earlier) && !vanished(earlier) {
		crash = runEnding(earlier)
	} else if rules := c.spec.RestartPolicyRules; len(rules) > 0 && rules[0].ExitCodes != nil &&
		rules[0].ExitCodes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn && len(rules[0].ExitCodes.Values) > 0 {
		crash.Exit = new(exitCode(&corev1.ContainerStateTerminated{ExitCode: rules[0].ExitCodes.Values[0]}))
	}
	if c.sidecar() && c.blocks && c.spec.StartupProbe != nil && earlier != nil {
		// None after it has started, so it never passed its startup probe.
		crash.ReadyAfter, c.script.OnTerm = forever, ptr.To(onTermFor(earlier))
		if c.State.Running == nil {
			final.ReadyAfter = forever
		}
	}
	var runs []kubeletfake.Run
	switch {
	case restarts == 1 && len(p.rebooted) == 0 && !p.wouldRestart(c, crash):
		p.swapImage(c)
	case restarts <= mostListed:
		runs = p.earlierRuns(c, int(restarts), crash)
	case c.State.Running != nil:
		crash.After, crash.ReadyAfter, crash.StartedAfter = max(crash.After, longestRun), final.ReadyAfter, final.StartedAfter
		final = crash
	}
	runs = append(runs, final)
	for len(runs) > 1 && reflect.DeepEqual(runs[len(runs)-2], final) {
		runs = runs[:len(runs)-1]
	}
	// Only the last run that ended is known to have said what it did.
	for i := range max(0, len(runs)-2) {
		if runs[i].Message = ""; runs[i].StartError != "" {
			runs[i].StartError = missingProgram
		}
	}
	if len(runs) > 1 || final != (kubeletfake.Run{}) || c.plainInit() {
		c.script.Runs = runs
	}
}

func (p *planner) wouldRestart(c *container, run kubeletfake.Run) bool {
	policy := restart.Policy(&p.incident.Spec, c.spec)
	return c.init || len(c.spec.RestartPolicyRules) > 0 ||
		policy == corev1.RestartPolicyAlways || policy == corev1.RestartPolicyOnFailure && ptr.Deref(run.Exit, 1) != 0
}

// earlierRuns shares a container's restarts between the node's reboots and crashes of its own.
func (p *planner) earlierRuns(c *container, restarts int, crash kubeletfake.Run) []kubeletfake.Run {
	reboots := len(p.rebooted)
	marked := byReboot(c.State.Terminated) || byReboot(c.last())
	if byReboot(c.State.Terminated) {
		restarts++
	}
	if !c.init && restarts < reboots { // It had ended for good by then, or had not begun.
		if c.State.Terminated != nil {
			c.addTo(&p.rebooted[0], c.State, c.RestartCount)
		}
		return slices.Repeat([]kubeletfake.Run{crash}, restarts)
	}
	if !c.init || c.first { // Later init containers do not count a new sandbox.
		restarts = max(0, restarts-reboots)
	}
	var healthy kubeletfake.Run
	if c.plainInit() && !marked {
		healthy.After = time.Second
	}
	crashes, lived := slices.Repeat([]kubeletfake.Run{crash}, restarts), slices.Repeat([]kubeletfake.Run{healthy}, reboots)
	if !marked {
		return append(lived, crashes...)
	}
	for i := range p.rebooted {
		c.addTo(&p.rebooted[i], running, int32(restarts+i)) //nolint:gosec // At most mostListed.
	}
	return append(crashes, lived...)
}

// lengthenFirstRun lengthens the first run of a container that has fewer restarts to make than another. Were
// it to wait in its last run instead, the kubelet would forget its back-off.
func (p *planner) lengthenFirstRun(c *container) {
	var longest time.Duration
	for _, s := range podfacts.Containers(p.incident) {
		longest = max(longest, timeToRestart(s))
	}
	lead := (longest - timeToRestart(c.ContainerStatus)).Truncate(time.Minute)
	if lead > 0 && len(c.script.Runs) > 1 && len(p.rebooted) == 0 {
		c.script.Runs[0].After += lead
	}
}

// timeToRestart is about how long a container's crashes take.
func timeToRestart(s corev1.ContainerStatus) (total time.Duration) {
	const firstBackOff, longestBackOff, syncDelay = 10 * time.Second, 5 * time.Minute, 7 * time.Second
	run := seenRun
	if last := s.LastTerminationState.Terminated; last != nil {
		run = runEnding(last).After
	}
	var backOff time.Duration
	for range s.RestartCount {
		total += run + backOff + syncDelay
		backOff = min(max(2*backOff, firstBackOff), longestBackOff)
	}
	return total
}

// rebootsOf counts the reboots that every container which was ended by one can have lived through.
func rebootsOf(containers []*container) int {
	var counts []int
	for _, c := range containers {
		if byReboot(c.State.Terminated) {
			counts = append(counts, int(c.RestartCount)+1)
		} else if byReboot(c.last()) && c.State.Terminated == nil {
			counts = append(counts, max(1, int(c.RestartCount)))
		}
	}
	if counts == nil {
		return 0
	}
	return min(slices.Min(counts), mostReboots)
}

// runEnding is a run that ends so by itself.
func runEnding(end *corev1.ContainerStateTerminated) kubeletfake.Run {
	if end.Reason == reasonStartError || end.Reason == "ContainerCannotRun" {
		return kubeletfake.Run{StartError: cmp.Or(end.Message, missingProgram)}
	}
	run := kubeletfake.Run{After: min(max(end.FinishedAt.Sub(end.StartedAt.Time), 0), longestRun), Message: end.Message}
	if end.Reason == reasonOOMKilled && end.ExitCode == killedCode {
		run.OOMKill = kubeletfake.OOMMain
		return run
	}
	if end.Reason == reasonOOMKilled {
		run.OOMKill = kubeletfake.OOMChild
	}
	run.Exit = ptr.To(exitCode(end))
	return run
}

// exitCode is 1 for a code that no Linux process has, as one from Windows.
func exitCode(end *corev1.ContainerStateTerminated) int32 {
	if end.ExitCode < 0 || end.ExitCode > maxExitCode {
		return 1
	}
	return end.ExitCode
}
