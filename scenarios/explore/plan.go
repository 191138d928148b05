package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/scenarios"
)

const mostMoves = 10

// A plan is a generated scenario whose steps are not aimed yet. Which pod or node
// a step strikes is decided as the run goes, from what exists by then.
type plan struct {
	scenario *scenarios.Scenario // without steps
	moves    []move
	// leaveBroken lets nodes and probes stay as they are at the end, where the target allows that.
	leaveBroken bool
}

// A move is a fault, and the moment for it.
type move struct {
	cue   []scenarios.Step
	steps []scenarios.Step
	aim   aim
	pick  int // among what it could be aimed at
}

// An aim says what a move's steps need filled in.
type aim int

const (
	atNothing aim = iota
	atNewSubject
	atSubject
	atOwned
	atPod
	atContainer
	atNode
	atTrouble // it has no steps: it undoes an earlier fault
)

// GoString is how rapid shows a plan. Plans that read alike run alike.
func (p plan) GoString() string {
	head, _ := p.scenario.YAML() // a generated scenario always encodes
	var text strings.Builder
	fmt.Fprintf(&text, "%sleaveBroken: %t\n", head, p.leaveBroken)
	for _, m := range p.moves {
		fmt.Fprintln(&text, m.cue, m.steps, m.aim, m.pick)
	}
	return text.String()
}

// pace is how long a backend can afford to wait.
type pace struct {
	tour, milestone time.Duration
	pauses          []time.Duration
	lags            []time.Duration
	// repeats are how often a pull or a start fails; each doubles the kubelet's back-off.
	repeats []int
}

var (
	// The longer pauses outlast a node's grace period, pod GC, taint eviction and common time-outs.
	virtualPace = pace{
		tour: 2 * time.Minute, milestone: time.Minute,
		pauses: []time.Duration{
			5 * time.Second, 100 * time.Millisecond, time.Second, 2 * time.Second, 5 * time.Second, 12 * time.Second, 15 * time.Second,
			35 * time.Second, 70 * time.Second, 2 * time.Minute, 6 * time.Minute, 20 * time.Minute,
		},
		lags:    []time.Duration{5 * time.Second, time.Second, 20 * time.Second, 2 * time.Minute},
		repeats: []int{1, 2, 3, 6},
	}
	realPace = pace{
		tour: 5 * time.Second, milestone: 5 * time.Second,
		pauses:  []time.Duration{2 * time.Second, 100 * time.Millisecond, time.Second, 5 * time.Second},
		lags:    []time.Duration{2 * time.Second, 500 * time.Millisecond},
		repeats: []int{1},
	}
)

func (e *Explorer) plans() *rapid.Generator[plan] {
	faults := e.faults()
	return rapid.Custom(func(t *rapid.T) plan {
		seed := uint64(rapid.Uint32Range(1, 1<<32-1).Draw(t, "seed"))
		d := dice{t, seed}
		p := plan{scenario: e.blank(), leaveBroken: d.oneIn(2, "leave broken")}
		p.scenario.Seed, p.scenario.Vary, p.scenario.Options = &seed, d.oneIn(2, "vary"), drawArgs(d, "option", e.target.Options, 4)
		if e.target.Nodes < 2 && e.virtual() && d.oneIn(2, "two nodes") {
			p.scenario.Nodes = 2
		}
		p.scenario.Pods = e.drawScripts(d)

		mix := mixOf(d, faults)
		if early := slices.DeleteFunc(slices.Clone(mix), func(f fault) bool { return !f.early }); len(early) > 0 && d.oneIn(2, "starts badly") {
			p.moves = several(d, "early moves", 0, 2, func(d dice) move { return choose(d, "early fault", early...).draw(d) })
		}
		p.moves = append(p.moves, e.drawCreate(d))
		p.moves = append(p.moves, several(d, "moves", 0, mostMoves, func(d dice) move {
			m := choose(d, "fault", mix...).draw(d)
			m.cue, m.pick = e.drawCue(d, m.aim), d.roll("pick", 840)
			return m
		})...)
		return p
	})
}

// mixOf picks the kinds of fault that one run uses. A run with few kinds goes
// deeper into each than one with all, in which they undo each other.
func mixOf(d dice, faults []fault) []fault {
	random := d.scramble("mix", 0)
	share := []float64{0.1, 0.2, 0.4, 1}[random.IntN(4)]
	var mix []fault
	for len(mix) == 0 && len(faults) > 0 { // pod scripts may be all that a target allows
		for _, f := range faults {
			if random.Float64() < share*max(1, float64(f.weight)/2) {
				mix = append(mix, slices.Repeat([]fault{f}, f.weight)...)
			}
		}
	}
	heal := fault{draw: func(dice) move { return move{aim: atTrouble} }}
	return append(mix, slices.Repeat([]fault{heal}, len(mix)/5+1)...)
}

// drawCue picks a moment: at once, after a pause, or as the subject or its pod reaches some state.
func (e *Explorer) drawCue(d dice, at aim) []scenarios.Step {
	pauses, milestones := e.pace.pauses, e.survey.milestones
	// A pod is mostly struck while there is likely to be one.
	if (at == atPod || at == atContainer) && !d.oneIn(5, "late") {
		milestones = e.survey.podMilestones
		pauses = slices.DeleteFunc(slices.Clone(pauses), func(p time.Duration) bool { return p > max(e.survey.podLife, pauses[0]) })
	}
	reached := func(p scenarios.Predicate) []scenarios.Step { return []scenarios.Step{e.expect(p)} }
	switch kind := d.roll("cue", 10); {
	case kind < 3:
		return nil
	case kind < 6 || len(milestones) == 0:
		return []scenarios.Step{wait(choose(d, "pause", pauses...))}
	case kind < 9:
		return reached(choose(d, "milestone", milestones...))
	}
	return reached(scenarios.Predicate{Object: &scenarios.Selector{Kind: "Pod"}, Phase: choose(d, "pod phase", "Running", "Pending", "")})
}

func (e *Explorer) expect(p scenarios.Predicate) scenarios.Step {
	expect := &scenarios.Expect{Predicate: p}
	if !e.virtual() {
		expect.Within = &e.pace.milestone
	}
	return scenarios.Step{Expect: expect}
}

func (e *Explorer) drawCreate(d dice) move {
	variant := maps.Clone(choose(d, "variant", append([]scenarios.Fields{{}}, e.target.Exploration.Variants...)...))
	return move{steps: []scenarios.Step{{Create: &variant}}, aim: atNewSubject}
}

// drawArgs gives each parameter another value than its default one time in rarity.
func drawArgs(d dice, what string, params []scenarios.Param, rarity int) map[string]string {
	args := map[string]string{}
	for _, param := range params {
		choices, label := choicesOf(param), what+" "+param.Name
		value := choices[0]
		if len(choices) > 1 && d.oneIn(rarity, label) {
			value = choose(d, label+" value", choices[1:]...)
		}
		if value != param.Default {
			args[param.Name] = value
		}
	}
	if len(args) == 0 {
		return nil
	}
	return args
}

// choicesOf returns a parameter's default, then its other values.
func choicesOf(param scenarios.Param) []string {
	choices := []string{param.Default}
	for _, value := range slices.Concat(param.Values, param.Examples) {
		choices = addNew(choices, value)
	}
	return choices
}

func wait(d time.Duration) scenarios.Step { return scenarios.Step{Wait: &d} }
