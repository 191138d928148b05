package matchers

import (
	"fmt"
	"slices"

	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A matcher judges a value, and says what it saw.
type matcher struct {
	expected string
	judge    func(actual any) (holds bool, seen string, err error)
}

func (m matcher) Match(actual any) (bool, error) {
	holds, _, err := m.judge(actual)
	return holds, err
}

func (m matcher) FailureMessage(actual any) string { return m.message(actual, "to") }

func (m matcher) NegatedFailureMessage(actual any) string { return m.message(actual, "not to") }

func (m matcher) message(actual any, to string) string {
	_, seen, _ := m.judge(actual) // Gomega asks only after Match has succeeded
	return fmt.Sprintf("Expected it %s %s. Seen:\n%s", to, m.expected, seen)
}

func onResult(expected string, holds func(*scenarios.Result) bool) matcher {
	return matcher{expected, func(actual any) (bool, string, error) {
		result, ok := actual.(*scenarios.Result)
		if !ok {
			return false, "", fmt.Errorf("expected a *scenarios.Result, not a %T", actual)
		}
		return holds(result), result.Report(""), nil
	}}
}

func onHistory(expected string, judge func([]Version) (holds bool, seen string)) matcher {
	return matcher{expected, func(actual any) (bool, string, error) {
		versions, err := versionsOf(actual)
		if err != nil {
			return false, "", err
		}
		holds, seen := judge(versions)
		return holds, seen, nil
	}}
}

// Pass matches a result whose scenario passed. Its message is the whole report.
func Pass() types.GomegaMatcher {
	return onResult("pass", func(r *scenarios.Result) bool { return r.Verdict == scenarios.Passed })
}

// Violate matches a result that ended because the named invariant broke.
func Violate(invariant string) types.GomegaMatcher {
	return onResult(fmt.Sprintf("violate %q", invariant), func(r *scenarios.Result) bool {
		return r.Failure != nil && r.Failure.Violation != nil && r.Failure.Violation.Invariant == invariant
	})
}

// HavePhase matches an object, or the end of a history or a result, that is in a phase.
func HavePhase[P ~string](phase P) types.GomegaMatcher {
	return onHistory(fmt.Sprintf("be in phase %q", phase), func(versions []Version) (bool, string) {
		last := versions[len(versions)-1]
		return last.Phase == string(phase), fmt.Sprintf("phase %q", last.Phase)
	})
}

// HavePhases matches a history or a result that has had exactly these phases, with repeats folded.
func HavePhases[P ~string](phases ...P) types.GomegaMatcher {
	return onHistory(fmt.Sprintf("have had the phases %q", phases), func(versions []Version) (bool, string) {
		var seen []P
		for _, v := range versions {
			if v.Phase != "" || len(seen) > 0 {
				seen = append(seen, P(v.Phase))
			}
		}
		seen = slices.Compact(seen)
		return slices.Equal(seen, phases), fmt.Sprintf("the phases %q", seen)
	})
}

// HaveCondition matches an object, or the end of a history or a result, whose condition has a status.
func HaveCondition[T ~string](conditionType T, status metav1.ConditionStatus) types.GomegaMatcher {
	return onHistory(fmt.Sprintf("have the condition %s=%s", conditionType, status), func(versions []Version) (bool, string) {
		conditions := versions[len(versions)-1].Object.Conditions()
		holds := slices.ContainsFunc(conditions, func(c trace.Condition) bool {
			return c.Type == string(conditionType) && c.Status == string(status)
		})
		return holds, fmt.Sprintf("the conditions %+v", conditions)
	})
}
