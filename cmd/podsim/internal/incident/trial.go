package incident

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/podfacts"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// An attempt is a plan that was run, ending in an expectation of what it gave.
type attempt struct {
	plan
	// closest is the version of the pod that missed the least, and missed is the weight of that.
	closest *corev1.Pod
	missed  int
}

// reproduce tries each guess until one misses nothing that matters, and returns the best.
func reproduce(ctx context.Context, aim *corev1.Pod, r release.Release) (best attempt, _ error) {
	var tried []plan
	for _, g := range guesses(aim) {
		p := planFor(aim, g)
		if slices.ContainsFunc(tried, func(other plan) bool { return reflect.DeepEqual(p, other) }) {
			continue
		}
		tried = append(tried, p)
		a, err := try(ctx, p, aim, r)
		if err != nil {
			return attempt{}, err
		}
		if best.closest == nil || a.missed < best.missed {
			best = a
		}
		if best.missed < minor {
			break
		}
	}
	return best, nil
}

// try runs a plan. A step that cannot be taken is left out, and the rest is tried again.
func try(ctx context.Context, p plan, aim *corev1.Pod, r release.Release) (attempt, error) {
	final := looksLike(aim)
	if !slices.Contains([]corev1.PodPhase{corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed}, aim.Status.Phase) {
		final.Phase = ""
	}
	p.after = append(slices.Clone(p.after), expectStep(final))
	for {
		s := &scenarios.Scenario{Name: "trial", Kubernetes: r}
		if err := p.addTo(s, place{}); err != nil {
			return attempt{}, err
		}
		for _, step := range s.Steps {
			if step.Expect != nil {
				step.Expect.Within = new(longestStep(aim))
			}
		}
		result := scenarios.Run(ctx, s, scenarios.RunOptions{})
		if result.Verdict == scenarios.Passed || result.Verdict == scenarios.Failed && result.Failure.Step == len(s.Steps) {
			return conclude(p, aim, result.Trace), nil
		}
		failed := result.Failure.Step - p.opening() - 1
		if failed < 0 || failed >= len(p.after)-1 || ctx.Err() != nil {
			return attempt{}, errors.New(result.Failure.Summary)
		}
		p.after = slices.Delete(p.after, failed, failed+1)
	}
}

// longestStep is longer than any step of a plan for the pod can need.
func longestStep(pod *corev1.Pod) time.Duration {
	const eachRestart, allElse = 7 * time.Minute, 15 * time.Minute
	total := allElse
	for _, s := range podfacts.Containers(pod) {
		total += time.Duration(s.RestartCount)*eachRestart + longestRun
	}
	for _, limit := range []*int64{pod.Spec.ActiveDeadlineSeconds, pod.Spec.TerminationGracePeriodSeconds, pod.DeletionGracePeriodSeconds} {
		if limit != nil && podfacts.Ended(pod) {
			total += time.Duration(min(max(*limit, 0), int64(longestKept.Seconds()))) * time.Second
		}
	}
	return total
}

// conclude finds the closest version since the last step began, makes that the last step's
// expectation, and gives each expectation the time that it needs.
func conclude(p plan, aim *corev1.Pod, tr *trace.Trace) attempt {
	a, facts, steps := attempt{plan: p}, factsOf(aim), p.opening()+len(p.after)
	var began []time.Duration
	var current *corev1.Pod
	var reached time.Duration
	for _, e := range tr.Entries {
		switch {
		case e.Step != nil:
			began = append(began, e.At)
		case e.Object != nil && e.Object.Pod() != nil && e.Object.Pod().Name == p.pod.Name:
			current = e.Object.Pod()
		default:
			continue
		}
		if len(began) < steps {
			continue
		}
		if _, missed := misses(facts, current); a.closest == nil || missed < a.missed {
			a.closest, a.missed, reached = current, missed, e.At
		}
	}
	a.after[len(a.after)-1] = expectStep(looksLike(withLastStatesOf(aim, a.closest)))
	began = append(began, reached)[p.opening():]
	for i, step := range a.after {
		if step.Expect != nil {
			a.after[i].Expect = &scenarios.Expect{Predicate: step.Expect.Predicate, Within: timeoutFor(began[i+1] - began[i])}
		}
	}
	return a
}

// withLastStatesOf returns the pod with a last state only where the model has one.
func withLastStatesOf(model, pod *corev1.Pod) *corev1.Pod {
	pod = pod.DeepCopy()
	for _, list := range [][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
		for i := range list {
			if !slices.ContainsFunc(podfacts.Containers(model), func(s corev1.ContainerStatus) bool {
				return s.Name == list[i].Name && s.LastTerminationState.Terminated != nil
			}) {
				list[i].LastTerminationState = corev1.ContainerState{}
			}
		}
	}
	return pod
}

// timeoutFor is half as long again as something took, in whole minutes, or nil if the default will do.
func timeoutFor(took time.Duration) *time.Duration {
	if room := (took * 3 / 2).Truncate(time.Minute) + time.Minute; room > time.Minute {
		return &room
	}
	return nil
}
