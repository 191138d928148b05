package proposal

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// rarely is one in how many makes something rare.
const rarely = 50

var (
	identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	phaseName  = regexp.MustCompile(`(?i)(phase|state|status|stage)$`)
	detailName = regexp.MustCompile(`(?i)(reason|message|error|name)$|^(last|previous)`)
)

// proposePhase returns the course that the other rules are about: the target's own, or that of a field which it proposes.
func (d *draft) proposePhase() course {
	if d.rules.Phase != nil || d.Phase.Unfit || len(d.rules.Phases()) > 0 {
		return d.Phase
	}
	if d.Phase.Moves != nil {
		// Unless the schema or the target vouches for status.phase, a run whose statuses all lack it counts as a mistake.
		if d.Phaseless > 0 && !d.isDeclared("status.phase") {
			d.proposePhaseIn("phase")
		}
		return d.Phase
	}
	// The best is named like a phase, and then the one that most subjects had.
	score := func(key string) (n int) {
		for _, entered := range d.Candidates[key].Moves[""] {
			n += entered
		}
		return n
	}
	keys := slices.SortedFunc(maps.Keys(d.Candidates), func(a, b string) int { return cmp.Or(score(b)-score(a), cmp.Compare(a, b)) })
	for _, named := range []bool{true, false} {
		for _, key := range keys {
			c := d.Candidates[key]
			if phaseName.MatchString(key) != named || detailName.MatchString(key) || !identifier.MatchString(key) ||
				score(key) < enoughSubjects || !named && (len(c.phases()) < 2 || len(c.Moves) < 2) {
				continue
			}
			if d.proposePhaseIn(key) {
				return c
			}
		}
	}
	return course{}
}

func (d *draft) proposePhaseIn(key string) bool {
	source := "object.status." + key
	phase, err := properties.PhaseCEL(source)
	return err == nil && d.propose(func(r *properties.Rules) { r.Phase = phase }, "phase: "+source)
}

// isThin reports whether more runs would soon show something new. The share of runs that showed
// something which no other did estimates the chance that the next one will.
func (d *draft) isThin(counts ...map[string]int) bool {
	once := 0
	for _, group := range counts {
		for _, n := range group {
			if n == 1 {
				once++
			}
		}
	}
	return once*2*rarely > d.Runs
}

func (d *draft) proposeTransitions(c course) {
	if d.rules.Transitions != nil || d.isThin(slices.Collect(maps.Values(c.Moves))...) {
		return
	}
	transitions, lines := map[string][]string{}, []string{"transitions:"}
	for _, from := range append([]string{""}, c.phases()...) {
		seen := slices.Sorted(maps.Keys(c.Moves[from]))
		// A controller that looks late can skip to any phase that lies ahead. Within a cycle that would allow everything.
		skips := slices.DeleteFunc(c.after(from), func(to string) bool {
			return c.Moves[from][to] > 0 || slices.Contains(c.after(to), from)
		})
		transitions[from] = slices.Concat(seen, skips)
		line := "  " + yamlfile.Quote(from) + ": " + flow(transitions[from])
		if len(skips) > 0 {
			line += " # not seen, but a late look could skip to " + flow(skips)
		} else if len(seen) == 0 && c.entries(from) < enoughSubjects {
			line += fmt.Sprintf(" # but only %d got here", c.entries(from))
		}
		lines = append(lines, line)
	}
	d.propose(func(r *properties.Rules) { r.Transitions = transitions }, lines...)
}

// after returns the phases to which any number of moves lead from one, sorted.
func (c course) after(from string) []string {
	reached := slices.Collect(maps.Keys(c.Moves[from]))
	for i := 0; i < len(reached); i++ {
		for to := range c.Moves[reached[i]] {
			if !slices.Contains(reached, to) {
				reached = append(reached, to)
			}
		}
	}
	slices.Sort(reached)
	return reached
}

// entries returns how often a phase was entered.
func (c course) entries(phase string) (n int) {
	for _, next := range c.Moves {
		n += next[phase]
	}
	return n
}

// proposeTerminal also counts the subjects that were deleted in a phase, since some controllers delete what has ended.
func (d *draft) proposeTerminal(c course) {
	var terminal []string
	lines := []string{"terminal:"}
	for _, phase := range c.phases() {
		if c.entries(phase) >= enoughSubjects && len(c.Moves[phase])+len(d.rules.Transitions[phase]) == 0 && !d.looksMisspelt(phase, c) {
			terminal = append(terminal, phase)
			lines = append(lines, fmt.Sprintf("  - %s # never left, and %d subjects ended in it", yamlfile.Quote(phase), c.entries(phase)))
		}
	}
	if d.rules.Terminal == nil && terminal != nil {
		d.propose(func(r *properties.Rules) { r.Terminal = terminal }, lines...)
	}
}

func (d *draft) proposeSettled(c course) {
	rests := map[string]int{"": d.Rested}
	for phase, n := range c.Rests {
		rests[phase], rests[""] = n, rests[""]-n
	}
	maps.DeleteFunc(rests, func(_ string, n int) bool { return n == 0 })
	if d.rules.Settled != nil || d.Rested < enoughSubjects || d.isThin(rests) {
		return
	}
	for _, phase := range d.target.Rules.Terminal { // whatever gets there may have to rest there
		rests[phase] += 0
	}
	settled := slices.SortedFunc(maps.Keys(rests), func(a, b string) int { return cmp.Or(rests[b]-rests[a], cmp.Compare(a, b)) })
	lines := []string{"settled:"}
	for _, phase := range settled {
		line := fmt.Sprintf("  - %s # %d of %d subjects", yamlfile.Quote(phase), rests[phase], d.Rested)
		switch {
		case d.looksMisspelt(phase, c):
			return
		case phase == "":
			line += " had no phase, and may be stuck"
		case rests[phase]*rarely < d.Rested && !slices.Contains(d.rules.Terminal, phase):
			line += ": rare, so they may be stuck"
		}
		lines = append(lines, line)
	}
	d.propose(func(r *properties.Rules) { r.Settled = settled }, lines...)
}

// looksMisspelt reports whether a run would take a phase for a slip of another. Transitions vouch for all.
func (d *draft) looksMisspelt(phase string, c course) bool {
	return d.rules.Transitions == nil && hasNearSpelling(phase, c.phases())
}

func hasNearSpelling(text string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return other != text && suggest.IsSlip(text, other) })
}

func flow(phases []string) string { return yamlfile.Encoder{}.Flow(phases) }
