package explorer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/internal/scenario/cause"
	"github.com/podsim/podsim/internal/upstream/rapidflags"
	"github.com/podsim/podsim/scenarios"
)

// A search shrinks a run that breaks an invariant.
type search struct {
	*Explorer
	ctx   context.Context
	began time.Time
	known []cause.Cause
	// smallest is the shortest run so far that breaks the invariant.
	smallest *run
	// plan is what that run was generated from, if it was.
	plan *plan
	// err is of the first run that could not be judged, which ends the search.
	err error
}

func (e *Explorer) searchFrom(ctx context.Context, failing *run, known []cause.Cause) *search {
	return &search{Explorer: e, ctx: ctx, began: time.Now(), known: known, smallest: failing}
}

func (s *search) active() bool { return s.err == nil && s.ctx.Err() == nil }

func (s *search) mayShrink() bool {
	return s.active() && (s.options.ShrinkTime == 0 || time.Since(s.began) < s.options.ShrinkTime)
}

// checked returns a run made while shrinking, and ends the search if that could not be judged. An interrupt keeps what was found.
func (s *search) checked(result *run) *run {
	if result.Verdict == scenarios.Errored && s.active() {
		s.err = unjudged(result)
	}
	return result
}

// stillFails reports whether a run breaks the same invariant, and has not turned into a known finding.
func (s *search) stillFails(result *run) bool {
	return broken(result) == broken(s.smallest) &&
		!slices.ContainsFunc(s.known, func(known cause.Cause) bool { return known.MayExplain(causeOf(result)) })
}

// shrinkPlan has rapid shrink what a seed has drawn.
func (s *search) shrinkPlan(seed uint64) {
	if s.plan = new(s.planFor(seed)); !recoverable(s.smallest) {
		return
	}
	checks, fails := s.smallest.Scenario.Checks, map[string]bool{s.plan.GoString(): true}
	breaks := func(p plan) bool {
		key := p.GoString()
		if failed, tried := fails[key]; tried || len(fails) >= s.budget.plans || !s.mayShrink() {
			return failed
		}
		result := s.checked(s.play(s.ctx, p, checks))
		if fails[key] = s.stillFails(result); fails[key] && size(result.Scenario) <= size(s.smallest.Scenario) {
			s.smallest, s.plan = result, &p
		}
		return fails[key]
	}
	err := rapidflags.Check(discardingT{}, rapidflags.OneRun(seed), func(t *rapid.T) {
		if breaks(s.generator.Draw(t, "plan")) {
			t.Fatal("a guarantee was broken")
		}
	})
	s.err = cmp.Or(s.err, err)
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
