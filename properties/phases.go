package properties

import (
	"fmt"
	"slices"
	"strings"
)

func phaseInvariants(rules *Rules) []Invariant {
	var invariants []Invariant
	if len(rules.Terminal) > 0 {
		invariants = append(invariants, Invariant{
			Name:      TerminalIsFinal,
			Guarantee: fmt.Sprintf("A terminal phase (%s) is never left.", strings.Join(rules.Terminal, ", ")),
			Monitor:   onPhaseChange(rules.leavesNoTerminal),
		})
	}
	if rules.Transitions != nil {
		invariants = append(invariants, Invariant{
			Name:      LegalTransitions,
			Guarantee: "The phase changes only as the target's transitions allow.",
			Monitor:   onPhaseChange(rules.allows),
		})
	}
	return invariants
}

func onPhaseChange(judge func(from, to string) error) func() Check {
	return func() Check {
		var last string
		return func(s *State) error {
			from := last
			last = s.Phase
			if from == s.Phase {
				return nil
			}
			return judge(from, s.Phase)
		}
	}
}

func (r *Rules) leavesNoTerminal(from, to string) error {
	if slices.Contains(r.Terminal, from) {
		return fmt.Errorf("it went from %s to %s", from, phaseName(to))
	}
	return nil
}

func (r *Rules) allows(from, to string) error {
	next, listed := r.Transitions[from]
	switch {
	case slices.Contains(next, to):
		return nil
	case from == "" && !listed:
		next = r.Phases()
		if slices.Contains(next, to) {
			return nil
		}
		fallthrough
	case from == "":
		return fmt.Errorf("it began in %s; it may begin in %s", to, strings.Join(next, ", "))
	case len(next) == 0:
		return fmt.Errorf("it went from %s to %s; nothing may follow %s", from, phaseName(to), from)
	}
	return fmt.Errorf("it went from %s to %s; only %s may follow %s", from, phaseName(to), strings.Join(next, ", "), from)
}

func phaseName(phase string) string {
	if phase == "" {
		return "no phase"
	}
	return phase
}
