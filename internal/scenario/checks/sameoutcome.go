package checks

import (
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	// mostActs bounds the steps and scripts that a late controller may find in another order. Each multiplies the fair outcomes.
	mostActs = 4
	// briefDelay is too short for a controller to miss a state of a pod, or for a time limit to pass.
	briefDelay = time.Second
)

// sameOutcome compares the run with one that lacks the faults on the controller. A difference counts only if no
// other seed, no other timing of the user's steps and no time limit accounts for it.
func (j *judging) sameOutcome() (*breach, error) {
	run := j.settled
	delay := run.faults.backAt() - run.faults.began
	troubles := len(j.stepsOf(verbs.OnCluster)) + len(j.scenario.Pods)
	switch {
	case !run.faults.struck || len(j.stepsOf(verbs.OnController)) == 0:
		return nil, inconclusive("no fault on the controller fired")
	case troubles+len(j.stepsOf(verbs.ByUser)) > mostActs || troubles > 1:
		return nil, inconclusive("it compares runs with one fault on the cluster at most, and three steps of a user besides")
	case troubles > 0 && !j.troubleLasts() && (delay > briefDelay || j.failsAnswers()):
		return nil, inconclusive("a fault on the cluster may have come and gone while the controller could not see it")
	case run.quiet < restAfter:
		return nil, inconclusive("the run did not come to rest")
	}
	plain := j.with(withoutShortEnd(j.stepsOf(verbs.ByUser, verbs.OnCluster, verbs.Waiting)))
	t, err := j.play(plain)
	if err != nil {
		return nil, err
	}
	if t.quiet < restAfter+delay {
		return nil, inconclusive("without the faults, the run was not at rest for as long as they lasted")
	}
	if troubles > 0 && !slices.Equal(run.victims(plain.Pods), t.victims(plain.Pods)) {
		return nil, inconclusive("without the faults on the controller, the fault on the cluster struck another pod")
	}
	for _, here := range run.subjects {
		there := t.counterpart(here)
		if there == nil {
			continue
		}
		c := compare(here, there, t, func(at aspect) bool { return isOutcome(here, there, at, troubles > 0) })
		if c == nil {
			continue
		}
		if differs, err := j.differsByFault(c, plain, delay); err != nil {
			return nil, err
		} else if differs {
			return c.breach("without the faults on the controller"), nil
		}
	}
	return nil, nil
}

// isOutcome leaves out a field that only records the trouble, and counts of what a controller happened to see of it.
func isOutcome(here, there *subject, at aspect, troubled bool) bool {
	if at.sort == condition && troubled { // How far the subject had got when the trouble came depends on the controller's speed.
		name := strings.TrimPrefix(at.what, conditionPrefix)
		if failureWord.MatchString(name) { // So does what fails along with it, or what the failure is called.
			return !here.last().claim.says(failureWord) || !there.last().claim.says(failureWord)
		}
		return successWord.MatchString(name) || readyWord.MatchString(name)
	}
	if at.sort != field {
		return at.sort != detail
	}
	isNumber := here.aspects.number(at) != 0 || there.aspects.number(at) != 0
	return !troubled && (isNumber || there.aspects[at].text != "" || here.aspects[at].text == "true")
}

func (j *judging) differsByFault(c *comparison, plain *model.Scenario, delay time.Duration) (bool, error) {
	if differs, err := j.narrow(c, otherSeeds(plain)); !differs {
		return false, err
	}
	if tripped, err := j.tripsTimeLimit(c, plain, delay); tripped || err != nil {
		return false, err
	}
	return j.narrow(c, j.otherTimings(plain))
}

// troubleLasts reports whether all that befell the cluster is the end of a container, which stays to be seen.
func (j *judging) troubleLasts() bool {
	passes := func(s step) bool { return s.Exit == nil && s.Kill == nil && s.OOMKill == nil }
	scriptPasses := func(script kubeletfake.PodScript) bool { return !podscripts.OnlyRuns(script) }
	return !j.run.mayRestart && !slices.ContainsFunc(j.stepsOf(verbs.OnCluster), passes) &&
		!slices.ContainsFunc(j.scenario.Pods, scriptPasses)
}

func (j *judging) failsAnswers() bool {
	return slices.ContainsFunc(j.scenario.Steps, func(s step) bool { return s.Answer != nil })
}

// withoutShortEnd drops a last wait that makes no difference at rest, so that more runs share a twin.
func withoutShortEnd(steps []step) []step {
	if last := len(steps) - 1; last > 0 && steps[last].Wait != nil && *steps[last].Wait < restAfter {
		return steps[:last]
	}
	return steps
}

// tripsTimeLimit reports whether the delay alone, as a fair time limit of the controller's counts it, may be why two runs differ.
func (j *judging) tripsTimeLimit(c *comparison, plain *model.Scenario, delay time.Duration) (bool, error) {
	faults := j.settled.faults
	fellDue := func(s state) bool { return s.byTimer && faults.began <= s.since && s.since <= faults.backAt() }
	switch {
	case slices.ContainsFunc(c.there.states, fellDue), delay > briefDelay && timedOut(c.there.object, c.there.last().claim):
		return true, nil // The controller was away when it would have acted, and things went on.
	case !heldUp(c, faults):
		return false, nil
	case delay > briefDelay && timedOut(c.here.object, c.here.last().claim):
		return true, nil
	}
	slow := *plain
	pull := kubeletfake.ContainerScript{Pull: &kubeletfake.Pull{Takes: (delay + 2*briefDelay).Truncate(time.Second)}}
	slow.Pods = append(slices.Clone(plain.Pods), kubeletfake.PodScript{Containers: map[string]kubeletfake.ContainerScript{"*": pull}})
	t, err := j.play(&slow)
	if err != nil {
		return false, conclusive(err)
	}
	other := t.counterpart(c.there)
	isClaim := func(at aspect) bool { return at.sort <= condition }
	return other == nil || slices.ContainsFunc(differing(c.there.aspects, other.aspects), isClaim), nil
}

// heldUp is false if all had become as it is to stay, but for the controller's saying so, by the time that it came back.
func heldUp(c *comparison, faults faultTimes) bool {
	atRest := c.there.last().pods
	return atRest.ready == 0 || c.here.at(faults.ended).pods != atRest ||
		c.there.helped > 0 && (c.here.helped == 0 || c.here.helped > faults.ended)
}
