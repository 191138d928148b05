package soak

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// learnExpected runs each scenario that expects a failure of this target, to see its symptom.
// One that does not show it excuses nothing: a guarantee's name alone would hide every other defect that breaks it.
func (s *soak) learnExpected(ctx context.Context) {
	unexcused := func(why string) {
		s.report.NotExpected = append(s.report.NotExpected, why)
		fmt.Fprintln(s.Progress, "Not expected:", why)
	}
	counted := 0
	for _, given := range s.Expected {
		if t := given.Target; given.ExpectFailure == "" || t == nil || t.Name != s.target.Name || t.Kind() != s.target.Kind() {
			continue
		}
		counted++
		place := cmp.Or(given.Pos.String(), given.Name)
		if v, err := s.violationOf(ctx, given); err != nil {
			unexcused(fmt.Sprintf("%s: %v", place, err))
		} else if s.report.findingOf(v) == nil {
			s.report.addFinding(v, 0, place)
		}
	}
	if counted == 0 && len(s.Expected) > 0 {
		unexcused(fmt.Sprintf("no scenario that was given has an expectFailure and the target %q", s.target.Name))
	}
}

func (s *soak) violationOf(ctx context.Context, given *scenarios.Scenario) (*properties.Violation, error) {
	name := given.ExpectFailure
	if slices.Contains(properties.Comparisons(), name) {
		return nil, fmt.Errorf("%s compares runs, which a soak does not", name)
	}
	plain := *given
	plain.Target, plain.ExpectFailure, plain.Checks = s.target, "", nil
	var options scenarios.RunOptions
	if runspec.NeedsRealServer(s.target.Controller.Processes) {
		options.Backend = s.Backend
	}
	result := scenarios.Run(ctx, &plain, options)
	switch f, backend := result.Failure, result.Trace.Header.Backend; {
	case f == nil:
		return nil, fmt.Errorf("it no longer breaks %s on %s", name, backend)
	case result.Verdict != scenarios.Failed:
		return nil, fmt.Errorf("it cannot run on %s: %s", backend, f.Summary)
	case f.Violation == nil || f.Violation.Invariant != name:
		return nil, fmt.Errorf("it does not break %s on %s, but fails otherwise: %s", name, backend, f.Summary)
	}
	return result.Failure.Violation, nil
}
