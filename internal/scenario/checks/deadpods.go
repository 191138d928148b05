package checks

import (
	"fmt"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/scenario/timeline"
)

// noticesDeadPods looks for a claim that an undisturbed run makes only of pods that live.
func (j *judging) noticesDeadPods() (*breach, error) {
	run := j.rested
	if len(run.faults.frozen) > 0 {
		return nil, inconclusive("a node was left down, so that its pods cannot be seen to die")
	}
	calm := max(run.lastOrder, run.faults.ended, run.faults.thawed)
	for _, here := range run.subjects {
		// What the subject's own best moment cannot show to be wrong needs no twin.
		if _, _, found := deadFor(here, calm, run.at, ownHealth(here)); !found {
			continue
		}
		t, err := j.undisturbed()
		if err != nil {
			return nil, err
		}
		there := t.counterpart(here)
		if there == nil {
			continue
		}
		if s, lasted, found := deadFor(here, calm, run.at, learntHealth(there, t)); found {
			shown := t.beside("undisturbed", here, there, nil)
			healthy, _ := learntHealth(there, t)(s.claim)
			shown.Differences = []result.Difference{
				{What: "pods, while it says " + s.claim.brief(), Here: s.pods.String(), There: healthy.pods.String()},
			}
			detail := fmt.Sprintf("it goes on saying %s; for %s it has had %s, where an undisturbed run that says so has %s",
				s.claim.brief(), timeline.Clock(lasted.Round(time.Second)), s.pods, healthy.pods)
			return &breach{subject: here.life, detail: detail, twin: shown, entries: run.entries}, nil
		}
	}
	return nil, nil
}

// health is what goes with a claim when all is well.
type health struct {
	pods podCounts
	// passes says that the work should soon be over.
	passes bool
	// earned says that the claim is not made before a pod runs.
	earned bool
}

// ownHealth takes the most pods that a subject had running under a claim, and assumes the worst of the rest.
func ownHealth(s *subject) func(claim) (health, bool) {
	return func(c claim) (best health, found bool) {
		for _, state := range s.states {
			if state.claim.text == c.text && state.pods.running > best.pods.running {
				best, found = health{pods: state.pods, passes: true, earned: true}, true
			}
		}
		return best, found
	}
}

// learntHealth takes the fewest pods with which a twin keeps up a claim, after the user's last step.
func learntHealth(s *subject, t *twin) func(claim) (health, bool) {
	return func(c claim) (h health, found bool) {
		first := slices.IndexFunc(s.states, func(state state) bool { return state.claim.text == c.text })
		for i, state := range s.states {
			until := t.at
			if i+1 < len(s.states) {
				until = s.states[i+1].since
			}
			keptUp := until-max(state.since, t.lastOrder) >= patience/2 && (s.exists || i+1 < len(s.states))
			fewer := state.pods.running < h.pods.running
			if state.claim.text == c.text && until > t.lastOrder && (!found && state.pods.running > 0 || keptUp && (fewer || !found)) {
				h.pods, found = state.pods, true
			}
		}
		// A rollout has more pods for a while than it ends with.
		end := s.last()
		if s.exists && end.claim.text == c.text && min(end.pods.running, h.pods.running) > 0 && end.pods.live() < h.pods.live() {
			h.pods = end.pods
		}
		h.passes, h.earned = s.last().claim.text != c.text, first >= 0 && s.states[first].pods.running > 0
		return h, found && h.pods.running > 0
	}
}

// deadFor finds a claim that a subject kept up for too long, after some time, with pods that belie it.
func deadFor(s *subject, calm, end time.Duration, healthOf func(claim) (health, bool)) (_ state, lasted time.Duration, found bool) {
	for i := 0; i < len(s.states); i++ {
		first := i
		for i < len(s.states) && s.states[i].claim.text == s.states[first].claim.text && belied(s, i, healthOf) {
			i++
		}
		if i == first {
			continue
		}
		until := end
		if i < len(s.states) {
			until = s.states[i].since
		} else if !s.exists {
			break
		}
		if lasted = until - max(calm, s.states[first].since); lasted >= patience {
			return s.states[i-1], lasted, true
		}
		i--
	}
	return state{}, 0, false
}

// belied reports whether the pods of one of a subject's states are too dead for its claim.
func belied(s *subject, i int, healthOf func(claim) (health, bool)) bool {
	now := s.states[i]
	h, known := healthOf(now.claim)
	if !known || now.object.Meta().DeletionTimestamp != nil {
		return false
	}
	ready, alive := now.claim.says(readyWord), now.pods.live()
	if ready || h.passes { // Otherwise the other containers may be doing the work.
		alive -= now.pods.maimed
	}
	switch {
	case alive == 0: // A subject that is ready before its Jobs run, as a schedule is, stays so after them.
		return h.earned || ready && !s.runsJobs || now.claim.says(runningWord)
	case ready && now.pods.running == 0:
		return h.earned
	case alive+now.pods.succeeded >= h.pods.live()+h.pods.succeeded || !h.earned:
		return false
	}
	// With some pods left the claim may be fair, so nothing at all in the status must have noticed.
	for _, before := range slices.Backward(s.states[:i]) {
		if before.pods.running >= h.pods.running {
			return before.claim.text == now.claim.text && sameStatus(before, now)
		}
	}
	return false
}

func sameStatus(a, b state) bool {
	one, other := aspects{}, aspects{}
	one.addStatus(a.object, mask{})
	other.addStatus(b.object, mask{})
	return len(differing(one, other)) == 0
}
