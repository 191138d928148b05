package explorer

import (
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/scenarios"
)

// longestToVary is in steps. In a longer scenario one more seldom matters.
const longestToVary = 12

func fitsToVary(s *scenarios.Scenario) bool {
	return len(s.Steps) <= longestToVary && !slices.ContainsFunc(s.Steps, makesOtherNamespace)
}

// variation returns a plan that differs from an earlier scenario in a few ways.
func (g *planner) variation(parent *scenarios.Scenario, seed uint64) plan {
	return rapid.Custom(func(t *rapid.T) plan {
		order := uint64(rapid.Uint32Range(1, math.MaxUint32).Draw(t, "seed"))
		d := dice{t, order}
		p := plan{scenario: new(*parent), leaveBroken: verbs.OneIn(d, 2, "leave broken")}
		p.scenario.Steps = nil
		for _, s := range parent.Steps {
			p.faults = append(p.faults, g.inherited(s))
		}
		if verbs.OneIn(d, 2, "another order") {
			p.scenario.Seed = &order
		}
		changes := []func(dice, *plan){
			g.addFault, g.addFault, g.addFault, g.addFault, g.addScripts, g.changeSubject, g.changeOptions, dropStep,
		}
		g.addFault(d, &p)
		for range d.Roll("changes", 3) {
			verbs.Choose(d, "change", changes...)(d, &p)
		}
		return p
	}).Example(int(seed))
}

// inherited leaves to the aimer what a step left to its default, since there may no longer be only one.
func (g *planner) inherited(s step) plannedFault {
	f := plannedFault{steps: []step{s}, aim: verbs.Of(s).Aim()}
	if f.aim == verbs.AtNewSubject {
		f.steps[0] = unnamed(s)
	}
	return f
}

func firstCreate(p *plan) int {
	return max(0, slices.IndexFunc(p.faults, func(f plannedFault) bool { return f.aim == verbs.AtNewSubject }))
}

func (g *planner) addFault(d dice, p *plan) {
	var weighted []*verbs.Fault
	for _, f := range g.faults {
		weighted = append(weighted, slices.Repeat([]*verbs.Fault{&f}, f.Weight)...)
	}
	if len(weighted) == 0 {
		return
	}
	// Without a new salt, two changes of one run would be alike.
	d.salt += uint64(len(p.faults))
	fault, earliest := verbs.Choose(d, "fault", weighted...), firstCreate(p)
	f := drawFault(d, fault)
	if !fault.Early {
		earliest++
	}
	at := min(len(p.faults), earliest+d.Roll("place", max(1, len(p.faults)+1-earliest)))
	if f.pick = d.Roll("pick", pickRange); at > firstCreate(p) && verbs.OneIn(d, 2, "waits") {
		f.moment = g.drawMoment(d, f.aim)
	}
	added := []plannedFault{f}
	if at == len(p.faults) && (fault.OnController || len(verbs.Of(f.steps[0]).Undo()) > 0) { // or it would be over at once
		added = append(added, plannedFault{steps: []step{verbs.Wait(verbs.Choose(d, "lasts", g.pace.pauses...))}})
	}
	p.faults = slices.Insert(p.faults, at, added...)
}

func (g *planner) addScripts(d dice, p *plan) {
	if scripts := g.drawScripts(d); scripts != nil {
		p.scenario.Pods = scripts
	}
}

func (g *planner) changeSubject(d dice, p *plan) {
	p.faults[firstCreate(p)] = plannedFault{steps: []step{g.survey.DrawCreate(d)}, aim: verbs.AtNewSubject}
}

func (g *planner) changeOptions(d dice, p *plan) {
	p.scenario.Options = verbs.DrawArgs(d, "option", g.target.Options, 2)
}

func dropStep(d dice, p *plan) {
	if at := d.Roll("dropped", len(p.faults)); at != firstCreate(p) {
		p.faults = slices.Delete(p.faults, at, at+1)
	}
}
