package explore

import (
	"context"
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/podsim/podsim/scenarios"
)

// A search looks for a violation with rapid, and shrinks the first that it finds.
type search struct {
	explorer *Explorer
	ctx      context.Context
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

// rapid is configured through flags alone, so searches take turns to set them.
var rapidFlags sync.Mutex

// withRapid runs rapid.Check with some of its flags overridden.
func (s *search) withRapid(t rapid.TB, overrides map[string]string) {
	rapidFlags.Lock()
	defer rapidFlags.Unlock()
	for name, value := range overrides {
		setting := flag.Lookup("rapid." + name).Value
		defer setting.Set(setting.String()) //nolint:errcheck // It takes its own text.
		_ = setting.Set(value)
	}
	s.fails = map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		if s.breaks(s.explorer.generator.Draw(t, "plan")) {
			t.Fatal("a guarantee was broken")
		}
	})
}

// oneCheck returns the value of -rapid.checks that makes one run.
func oneCheck() string {
	// rapid asks testing for -short, which a command has not set up.
	testing.Init()
	if !flag.Parsed() {
		_ = flag.CommandLine.Parse(nil)
	}
	if testing.Short() {
		return "5"
	}
	return "1"
}

func (s *search) going() bool { return s.err == nil && s.ctx.Err() == nil }

// noting returns a run made while shrinking, and ends the search if that could not be judged. An interrupt keeps what was found.
func (s *search) noting(result *scenarios.Result) *scenarios.Result {
	if result.Verdict == scenarios.Errored && s.going() {
		s.err = unjudged(result)
	}
	return result
}

func (s *search) breaks(p plan) bool {
	if !s.going() {
		return false
	}
	if s.smallest == nil {
		return s.looksAt(p)
	}
	key := p.GoString()
	fails, tried := s.fails[key]
	if tried || len(s.fails) >= s.explorer.budget().rapid || !recoverable(s.smallest) {
		return fails
	}
	result := s.noting(s.explorer.play(s.ctx, p))
	s.fails[key] = broken(result) == broken(s.smallest)
	if s.fails[key] && size(result.Scenario) <= size(s.smallest.Scenario) {
		s.smallest, s.plan = result, &p
	}
	return s.fails[key]
}

func (s *search) looksAt(p plan) bool {
	result := s.explorer.play(s.ctx, p)
	s.observe(result)
	if s.err = unjudged(result); broken(result) != "" {
		s.smallest, s.plan, s.fails[p.GoString()] = result, &p, true
	}
	return s.smallest != nil
}

// A budget is how many runs each stage of shrinking may take.
type budget struct{ rapid, reduce int }

func (e *Explorer) budget() budget {
	if e.virtual() {
		return budget{rapid: 80, reduce: 400}
	}
	return budget{rapid: 1, reduce: 12}
}

// quietly is a test for rapid to report to when nobody listens.
type quietly struct{}

func (quietly) Helper()               {}
func (quietly) Name() string          { return "podsim-explore" }
func (quietly) Logf(string, ...any)   {}
func (quietly) Log(...any)            {}
func (quietly) Skipf(string, ...any)  {}
func (quietly) Skip(...any)           {}
func (quietly) SkipNow()              {}
func (quietly) Errorf(string, ...any) {}
func (quietly) Error(...any)          {}
func (quietly) Fatalf(string, ...any) {}
func (quietly) Fatal(...any)          {}
func (quietly) FailNow()              {}
func (quietly) Fail()                 {}
func (quietly) Failed() bool          { return false }
