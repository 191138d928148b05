package explorer

import (
	"slices"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// shrinkScenario goes on where rapid stops. rapid shrinks the plan; this shrinks what was
// played, whose waits, selectors and options can each go by themselves.
func (s *search) shrinkScenario() {
	tried := map[string]bool{}
	for improved := true; improved; {
		improved = false
		for candidate := range simpler(s.smallest.Scenario) {
			file, _ := candidate.YAML()
			if tried[string(file)] || candidate.Validate() != nil {
				continue
			}
			if len(tried) >= s.budget.scenarios || !s.mayShrink() {
				return
			}
			tried[string(file)] = true
			result := s.try(candidate)
			if s.stillFails(result) && size(result.Scenario) < size(s.smallest.Scenario) {
				s.smallest, improved = result, true
				break
			}
		}
	}
}

// try plays a changed scenario. That may be unplayable, as when it has lost a selector, which is the shrinker's doing.
// A faulty rule is not, nor a cluster that does not come up.
func (s *search) try(candidate *scenarios.Scenario) *run {
	result := s.replay(s.ctx, candidate)
	neverBegan := len(result.Trace.Entries) == 0
	if result.Verdict == scenarios.Errored && (neverBegan || slices.ContainsFunc(s.target.Judge(result.Trace), isMistake)) {
		s.checked(result)
	}
	return result
}

func isMistake(v *properties.Violation) bool { return v.Mistake }
