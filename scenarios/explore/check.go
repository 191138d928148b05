package explore

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/internal/upstream/rapidflags"
	"github.com/podsim/podsim/scenarios"
)

// T is what a [*testing.T] and Ginkgo's GinkgoT() have in common.
type T interface {
	Context() context.Context
	Helper()
	Name() string
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Check explores a target inside a test. At the first violation it shrinks the run,
// writes its scenario file, and fails the test with the report. It also fails
// the test if a run could not be judged, or if no fault fired in any.
//
// It is a rapid property, so it honours -rapid.checks, -rapid.seed,
// -rapid.shrinktime, -rapid.v and rapid's other flags.
func Check(t T, target *scenarios.Target, o Options) {
	t.Helper()
	e := New(target, o)
	if err := e.prepare(t.Context()); err != nil {
		t.Fatalf("%v", err)
		return
	}
	var coverage Coverage
	skipped := 0
	s := e.searchFrom(t.Context(), e.undisturbed)
	s.observe = func(result *scenarios.Result) {
		if result.Verdict == scenarios.Skipped {
			skipped++
		}
		coverage.Add(coverageOf(target, result))
	}
	rapidT := &forwardingT{test: t}
	if s.smallest == nil {
		s.withRapid(rapidT, rapidflags.Defaults(o.Runs, o.Seed))
	}
	var found *Finding
	err := s.err
	if s.smallest != nil {
		found, err = s.finding()
	}
	switch {
	case err != nil:
		t.Fatalf("%v", err)
	case found != nil:
		t.Fatalf("%s", reportOf(found, o, coverage.Runs, rapidT.reproduce))
	case skipped == coverage.Runs:
		t.Fatalf("nothing was explored: %d runs were made, and %d skipped", coverage.Runs, skipped)
	case len(coverage.Faults) == 0:
		t.Fatalf("nothing was explored: no fault fired in %d runs; make more runs, or avoid fewer faults", coverage.Runs)
	default:
		t.Logf("%d runs held; %d were skipped\n%s", coverage.Runs-skipped, skipped, coverage.Summary(target))
	}
}

func reportOf(found *Finding, o Options, runs int, reproduce string) string {
	file, _ := found.Result.Scenario.YAML() // a generated scenario always encodes
	path, err := findingfile.Save(cmp.Or(o.Out, filepath.Join("testdata", "findings")), found.Result.Scenario.Name, file)
	where := "Add " + path + " to your scenarios to keep it"
	if err != nil {
		where = "Its file could not be written (" + err.Error() + ")"
	}
	when := fmt.Sprintf("run %d", runs)
	if runs == 0 {
		when = "a run without faults"
	}
	listing := findingfile.Listing(found.Result.Scenario.Target, file)
	return fmt.Sprintf("%s broke %s\n\n%s\n%s%s:\n\n%s\n%s",
		when, found.Invariant, found.Result.Report(""), found.Flaky, where, listing, reproduce)
}

// forwardingT passes on what rapid says, but leaves the failing to Check, which has more to tell.
type forwardingT struct {
	discardingT
	test      T
	reproduce string
}

func (l *forwardingT) Name() string { return l.test.Name() }

func (l *forwardingT) Logf(format string, args ...any) {
	if l.reproduce == "" {
		l.test.Logf(format, args...)
	}
}

func (l *forwardingT) Errorf(format string, args ...any) {
	l.reproduce = rapidflags.HowToReproduce(fmt.Sprintf(format, args...))
}
