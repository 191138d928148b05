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
			result := s.replay(s.ctx, candidate)
			// A candidate may be unplayable, as when it has lost a selector. That is the shrinker's doing, and a faulty rule is not.
			if result.Verdict == scenarios.Errored && slices.ContainsFunc(s.target.Judge(result.Trace), isMistake) {
				s.checked(result)
			}
			if s.stillFails(result) && size(result.Scenario) < size(s.smallest.Scenario) {
				s.smallest, improved = result, true
				break
			}
		}
	}
}

func isMistake(v *properties.Violation) bool { return v.Mistake }
