package checks

import (
	"slices"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

// mostMoments bounds those at which one step is tried.
const mostMoments = 16

// otherTimings returns a scenario with its steps at other moments. To a controller that is late, they come early, or together.
func (j *judging) otherTimings(plain *model.Scenario) (others []*model.Scenario) {
	var acts []int
	for i, s := range plain.Steps {
		if j.role(s) != verbs.Waiting {
			acts = append(acts, i)
		}
	}
	if len(acts) < 2 { // One has nothing to race with.
		return nil
	}
	stop := step{Controller: &runspec.ControllerFault{Action: runspec.Stop}}
	start := step{Controller: &runspec.ControllerFault{Action: runspec.Start}}
	// hurried plays the acts from one to another without a pause, and the rest as they are.
	hurried := func(from, to int, before, after []step) *model.Scenario {
		between := slices.DeleteFunc(slices.Clone(plain.Steps[from:to+1]), func(s step) bool { return j.role(s) == verbs.Waiting })
		return j.with(slices.Concat(plain.Steps[:from], before, between, after, plain.Steps[to+1:]))
	}
	for n, from := range acts {
		for _, to := range acts[n+1:] {
			others = append(others, hurried(from, to, nil, nil), hurried(from, to, []step{stop}, []step{start}))
		}
	}
	for n, act := range acts[1:] {
		before := plain.Steps[:acts[n]+1]
		for _, pause := range j.momentsAfter(before) {
			others = append(others, j.with(slices.Concat(before, []step{verbs.Wait(pause)}, plain.Steps[act:])))
		}
	}
	return others
}

// momentsAfter returns how long after some steps each state of a subject is reached, if nothing more is done.
func (j *judging) momentsAfter(steps []step) (pauses []time.Duration) {
	t, err := j.play(j.with(steps))
	if err != nil {
		return nil
	}
	for _, s := range t.subjects {
		for _, state := range s.states {
			if pause := state.since - t.history.settling; pause > 0 {
				pauses = append(pauses, pause)
			}
		}
	}
	slices.Sort(pauses)
	pauses = slices.Compact(pauses)
	for len(pauses) > mostMoments { // The nearest two are the most alike.
		nearest := 1
		for i := 2; i < len(pauses)-1; i++ {
			if pauses[i]-pauses[i-1] < pauses[nearest]-pauses[nearest-1] {
				nearest = i
			}
		}
		pauses = slices.Delete(pauses, nearest, nearest+1)
	}
	if len(pauses) > 0 {
		pauses = append(pauses, pauses[len(pauses)-1]+time.Second)
	}
	return pauses
}
