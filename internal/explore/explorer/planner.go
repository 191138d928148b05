package explorer

import (
	"math"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

const (
	mostEarlyFaults = 2
	mostLaterFaults = 10
	mostScripts     = 2
	// pickRange is divisible by every number up to 8, so that a pick among that many is even.
	pickRange = 840
	// faultsPerUndo is how many faults are drawn for each step that undoes one.
	faultsPerUndo = 5
	// Each option is changed in one run of optionRarity.
	optionRarity = 4
	// One fault on a pod in lateRarity may come when the pod is likely to have gone.
	lateRarity = 5
)

// A planner generates plans from what is known of a target.
type planner struct {
	*setting
	survey      *survey
	faults      []verbs.Fault
	scriptKinds []podscripts.Kind
}

func (g *planner) draw(t *rapid.T) plan {
	seed := uint64(rapid.Uint32Range(1, math.MaxUint32).Draw(t, "seed"))
	d := dice{t, seed}
	p := plan{scenario: g.blank(), leaveBroken: verbs.OneIn(d, 2, "leave broken")}
	p.scenario.Seed, p.scenario.Vary = &seed, verbs.OneIn(d, 2, "vary")
	p.scenario.Options = verbs.DrawArgs(d, "option", g.target.Options, optionRarity)
	if g.target.Nodes < 2 && g.virtual && verbs.OneIn(d, 2, "two nodes") {
		p.scenario.Nodes = 2
	}
	p.scenario.Pods = g.drawScripts(d)
	mix := mixOf(d, g.faults)
	early := slices.DeleteFunc(slices.Clone(mix), func(f *verbs.Fault) bool { return f == nil || !f.Early })
	if len(early) > 0 && verbs.OneIn(d, 2, "starts badly") {
		p.faults = several(d, "early faults", 0, mostEarlyFaults, func(d dice) plannedFault {
			return drawFault(d, verbs.Choose(d, "early fault", early...))
		})
	}
	p.faults = append(p.faults, plannedFault{steps: []step{g.survey.DrawCreate(d)}, aim: verbs.AtNewSubject})
	p.faults = append(p.faults, several(d, "faults", 0, mostLaterFaults, func(d dice) plannedFault {
		f := drawFault(d, verbs.Choose(d, "fault", mix...))
		f.moment, f.pick = g.drawMoment(d, f.aim), d.Roll("pick", pickRange)
		return f
	})...)
	return p
}

// drawFault takes nil to mean undoing an earlier fault.
func drawFault(d dice, f *verbs.Fault) plannedFault {
	if f == nil {
		return plannedFault{undoes: true}
	}
	return plannedFault{steps: f.Draw(d), aim: f.Aim}
}

// mixOf picks the faults that one run uses, each as often as it is to be drawn, and nil for undoing one.
// A run with few kinds goes deeper into each than one with all, in which they undo each other.
func mixOf(d dice, faults []verbs.Fault) []*verbs.Fault {
	const usualWeight = 2 // a heavier fault is in more of the mixes
	random, shares := d.scramble("mix", 0), []float64{0.1, 0.2, 0.4, 1}
	share := shares[random.IntN(len(shares))]
	var mix []*verbs.Fault
	for len(mix) == 0 && len(faults) > 0 { // pod scripts may be all that a target allows
		for _, f := range faults {
			if random.Float64() < share*max(1, float64(f.Weight)/usualWeight) {
				mix = append(mix, slices.Repeat([]*verbs.Fault{&f}, f.Weight)...)
			}
		}
	}
	return append(mix, make([]*verbs.Fault, len(mix)/faultsPerUndo+1)...)
}

// drawScripts scripts the pods of about half of all runs.
func (g *planner) drawScripts(d dice) []kubeletfake.PodScript {
	if len(g.scriptKinds) == 0 || !verbs.OneIn(d, 2, "scripted") {
		return nil
	}
	choices := podscripts.Choices{
		Knowledge: &g.survey.Knowledge, Containers: g.survey.containers,
		Pauses: g.pace.pauses, Delays: g.pace.pauses[:min(scriptDelays, len(g.pace.pauses))], Repeats: g.pace.repeats,
	}
	return several(d, "scripts", 1, mostScripts, func(d dice) kubeletfake.PodScript { return choices.Draw(d, g.scriptKinds) })
}

type moment int

const (
	atOnce moment = iota
	afterPause
	atMilestone
	atPodPhase
)

// moments has each as often as it is to be drawn.
var moments = []moment{atOnce, atOnce, atOnce, afterPause, afterPause, afterPause, atMilestone, atMilestone, atMilestone, atPodPhase}

// drawMoment picks when a fault strikes: at once, after a pause, or as the subject or its pod reaches some state.
func (g *planner) drawMoment(d dice, aim verbs.Aim) []step {
	pauses, milestones := g.pace.pauses, g.survey.milestones
	// A pod is mostly struck while there is likely to be one.
	if atPod(aim) && !verbs.OneIn(d, lateRarity, "late") {
		milestones = g.survey.podMilestones
		pauses = slices.DeleteFunc(slices.Clone(pauses), func(p time.Duration) bool { return p > max(g.survey.podLife, pauses[0]) })
	}
	// The label is a part of what a seed draws.
	switch when := verbs.Choose(d, "cue", moments...); {
	case when == atOnce:
		return nil
	case when == afterPause || len(milestones) == 0:
		return []step{verbs.Wait(verbs.Choose(d, "pause", pauses...))}
	case when == atMilestone:
		return []step{g.expect(verbs.Choose(d, "milestone", milestones...))}
	}
	return []step{g.expectPod(verbs.Choose(d, "pod phase", "Running", "Pending", ""))}
}
