package explorer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/scenarios"
)

// A Finding is a scenario that breaks an invariant.
type Finding struct {
	Invariant string
	// Result is the failing run. Its scenario is the shortest that was found, and has its seed.
	Result *scenarios.Result
	// Flaky is set if the failure did not recur. It says why, and where two runs part.
	Flaky string
}

// finding shrinks the smallest run further, and proves that its file fails in the same way.
// If a run on the way could not be judged, there is no finding.
func (s *search) finding() (*Finding, error) {
	found := &Finding{Invariant: broken(s.smallest)}
	if recoverable(s.smallest) && s.active() {
		if again := s.checked(s.repeat(s.ctx, s.smallest.Scenario)); broken(again) == found.Invariant {
			s.shrinkScenario()
		} else if s.active() {
			found.Flaky = s.whyNotFromItsFile(again)
		}
	}
	scenario := s.smallest.Scenario
	scenario.Name = findingfile.Name(s.name())
	scenario.Description = cmp.Or(s.smallest.Failure.Violation.Guarantee, "Exploration broke "+found.Invariant+".")
	found.Result = s.smallest.Result
	if recoverable(s.smallest) && found.Flaky == "" && s.active() {
		if final := s.checked(s.rerun(s.ctx, scenario)); broken(final) == found.Invariant {
			if found.Result = final.Result; final.behind != "" {
				found.Flaky = "From its file it breaks " + final.behind + " first, as any run does. Mend or waive that to see this."
			}
		} else if s.active() {
			found.Flaky = s.whyFlaky(s.smallest, final)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return found, nil
}

// name is the invariant's. Where that may not be enough, the triggers follow.
func (s *search) name() string {
	own := causeOf(s.smallest)
	isTaken := slices.ContainsFunc(s.known, func(c cause.Cause) bool { return c.Invariant == own.Invariant })
	if isTaken || len(s.smallest.Scenario.Checks) > 0 {
		return strings.Join(append([]string{own.Invariant}, own.Triggers...), "-")
	}
	return own.Invariant
}

func (f *Finding) text() *Found {
	file, _ := f.Result.Scenario.YAML() // a generated scenario always encodes
	return &Found{Name: f.Result.Scenario.Name, Scenario: string(file), Report: f.Result.Report(""), Flaky: f.Flaky}
}

// whyNotFromItsFile blames the controller only if the very same run goes differently too.
func (s *search) whyNotFromItsFile(fromFile *run) string {
	if s.plan == nil || !s.virtual {
		return s.whyFlaky(s.smallest, fromFile)
	}
	if again := s.play(s.ctx, *s.plan, s.smallest.Scenario.Checks); broken(again) != broken(s.smallest) {
		return s.whyFlaky(s.smallest, again)
	}
	return "The failure recurs when its seed is explored again, but not from this file, " +
		"which leaves out faults that seemed to have no effect.\n" + divergence(s.smallest.Trace, fromFile.Trace)
}

func (s *setting) whyFlaky(first, second *run) string {
	if !s.virtual {
		return "The failure did not recur. On a real clock no two runs are alike."
	}
	return "The failure did not recur. " + whyRunsPart(first) + divergence(first.Trace, second.Trace)
}
