package explore

import (
	"cmp"
	"context"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/upstream/rapidflags"
	"github.com/podsim/podsim/scenarios"
)

// A search looks for a violation with rapid, and shrinks the first that it finds.
type search struct {
	*setting
	generator *rapid.Generator[plan]
	ctx       context.Context
	// smallest is the shortest run so far that breaks the invariant; nil until one does.
	smallest *scenarios.Result
	// plan is what that run was generated from, if it was.
	plan *plan
	// observe, if set, sees each run up to the first violation.
	observe func(*scenarios.Result)
	// err is of the first run that could not be judged, which ends the search.
	err error

	fails map[string]bool // by plan, once there is a violation
}

// withRapid looks for a violation, and shrinks the plan of one, with some of rapid's flags set.
func (s *search) withRapid(t rapid.TB, flags rapidflags.Flags) {
	s.fails = map[string]bool{}
	err := rapidflags.Check(t, flags, func(t *rapid.T) {
		if s.breaks(s.generator.Draw(t, "plan")) {
			t.Fatal("a guarantee was broken")
		}
	})
	s.err = cmp.Or(s.err, err)
}

func (s *search) active() bool { return s.err == nil && s.ctx.Err() == nil }

// checked returns a run made while shrinking, and ends the search if that could not be judged. An interrupt keeps what was found.
func (s *search) checked(result *scenarios.Result) *scenarios.Result {
	if result.Verdict == scenarios.Errored && s.active() {
		s.err = unjudged(result)
	}
	return result
}

func (s *search) breaks(p plan) bool {
	if !s.active() {
		return false
	}
	if s.smallest == nil {
		return s.tryFirst(p)
	}
	key := p.GoString()
	fails, tried := s.fails[key]
	if tried || len(s.fails) >= s.budget.plans || !recoverable(s.smallest) {
		return fails
	}
	result := s.checked(s.play(s.ctx, p))
	s.fails[key] = broken(result) == broken(s.smallest)
	if s.fails[key] && size(result.Scenario) <= size(s.smallest.Scenario) {
		s.smallest, s.plan = result, &p
	}
	return s.fails[key]
}

// tryFirst plays a plan while there is no violation yet, and reports whether it gives the first.
func (s *search) tryFirst(p plan) bool {
	result := s.play(s.ctx, p)
	s.observe(result)
	if s.err = unjudged(result); broken(result) != "" {
		s.smallest, s.plan, s.fails[p.GoString()] = result, &p, true
	}
	return s.smallest != nil
}

// discardingT is a test for rapid to report to when nobody listens.
type discardingT struct{}

func (discardingT) Helper()               {}
func (discardingT) Name() string          { return "podsim-explore" }
func (discardingT) Logf(string, ...any)   {}
func (discardingT) Log(...any)            {}
func (discardingT) Skipf(string, ...any)  {}
func (discardingT) Skip(...any)           {}
func (discardingT) SkipNow()              {}
func (discardingT) Errorf(string, ...any) {}
func (discardingT) Error(...any)          {}
func (discardingT) Fatalf(string, ...any) {}
func (discardingT) Fatal(...any)          {}
func (discardingT) FailNow()              {}
func (discardingT) Fail()                 {}
func (discardingT) Failed() bool          { return false }
