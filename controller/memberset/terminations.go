package memberset

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// sameAs ignores the time, which for some terminations is only when they were first seen.
func (t Termination) sameAs(other Termination) bool {
	return t.PodUID == other.PodUID && t.Container == other.Container && t.Run == other.Run
}

// exits lists the ends of vital containers that the pod shows. One may show only as a last state.
func (r reading) exits(now time.Time) []Termination {
	var exits []Termination
	for _, c := range r.vital() {
		for _, end := range []*corev1.ContainerStateTerminated{c.LastTerminationState.Terminated, c.State.Terminated} {
			if !r.isTermination(c.Name, end) {
				continue
			}
			exit := Termination{
				Time: end.FinishedAt, PodUID: r.UID, Container: c.Name, Run: end.ContainerID, Reason: end.Reason, ExitCode: end.ExitCode,
			}
			if end.FinishedAt.IsZero() {
				// The runtime lost the container, and with it both the time and the id.
				exit.Time, exit.Run = stamp(now), fmt.Sprintf("lost-%d", c.RestartCount)
			}
			exits = append(exits, exit)
		}
	}
	return exits
}

// recordExits notes each exit once, and returns the name of a container that has now exited twice in quick succession.
func (d *derivation) recordExits(m *Member, r reading) (crashing string) {
	for _, exit := range r.exits(d.now) {
		if d.expired(exit) || slices.ContainsFunc(m.RecentTerminations, exit.sameAs) {
			continue
		}
		if slices.ContainsFunc(m.RecentTerminations, func(t Termination) bool {
			return t.PodUID == exit.PodUID && t.Container == exit.Container &&
				exit.Time.Sub(t.Time.Time).Abs() <= d.cfg.CrashWindow.Duration
		}) {
			crashing = exit.Container
		}
		d.record(m, exit)
	}
	return crashing
}

// recordPodEnd notes the end of a pod that no container tells of.
func (d *derivation) recordPodEnd(m *Member, reason string) {
	d.record(m, Termination{Time: stamp(d.now), PodUID: m.PodUID, Reason: cmp.Or(reason, ReasonFailed)})
}

func (d *derivation) record(m *Member, t Termination) {
	m.RecentTerminations = append(m.RecentTerminations, t)
	d.restarts = append(d.restarts, t)
}

func (d *derivation) expired(t Termination) bool {
	return d.now.Sub(t.Time.Time) >= d.cfg.Retention.Duration
}

// forgetTerminations keeps an old termination only while it would otherwise be recorded again.
func (d *derivation) forgetTerminations(m *Member, seen observation) {
	m.RecentTerminations = slices.DeleteFunc(m.RecentTerminations, func(t Termination) bool {
		if !d.expired(t) {
			return false
		}
		return seen.pod == nil || !slices.ContainsFunc(d.read(m, seen).exits(d.now), func(shown Termination) bool {
			return shown.sameAs(t) && !d.expired(shown)
		})
	})
}

func (d *derivation) failsTooOften(m *Member) bool {
	var recent int32
	for _, t := range m.RecentTerminations {
		if d.now.Sub(t.Time.Time) <= d.cfg.FailureWindow.Duration {
			recent++
		}
	}
	return recent >= d.cfg.FailureLimit && !m.Conditions.IsTrue(Ready)
}
