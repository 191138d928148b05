package checks_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func load(h habit, head, steps string) (*scenarios.Scenario, error) {
	text := fmt.Sprintf("apiVersion: podsim/v1\nkind: Scenario\n%s\nsteps: [%s]\n", head, steps)
	loaded, err := scenarios.Loader{Default: target(h), FS: fstest.MapFS{"s.yaml": {Data: []byte(text)}}}.Load("s.yaml")
	if err != nil {
		return nil, err
	}
	return loaded[0], nil
}

func run(t *testing.T, h habit, head, steps string) *scenarios.Result {
	t.Helper()
	s, err := load(h, head, steps)
	if err != nil {
		t.Fatal(err)
	}
	return scenarios.Run(t.Context(), s, scenarios.RunOptions{})
}

const (
	failedCreate = "{api: {verb: create, resource: pods}}, {create: {}}, {wait: 10s}"
	running      = "{create: {}}, {wait: 20s}, "
	finishes     = "pods: [{containers: {app: {runs: [{after: 10s, exit: 0}]}}}]"
)

func TestEachCheckFindsItsFlawAndPassesTheSoundController(t *testing.T) {
	for _, c := range []struct {
		flaw                     habit
		check, pods, steps, says string
	}{
		{givesUp, properties.SameOutcome, "", failedCreate, "the phase ends as Failed, not Running"},
		{randomNames, properties.SameOutcome, "", "{watch: {resource: pods, hold: true}}, {create: {}}, {wait: 7s}", "pods started"},
		{
			limitFirst, properties.SameOutcome, "",
			"{controller: {action: stop, after: {verb: create, resource: pods}}}, {create: {}}, {wait: 6m}", "ends as TooSlow, not Running",
		},
		{sleeps, properties.NoMissedWakeup, "", running + "{exit: {code: 0}}", "goes from Running to Succeeded after a restart"},
		{ignoresEnds, properties.NoticesDeadPods, "", running + "{kill: {}}", "it goes on saying Running"},
		{
			trustsExitCode, properties.NoFalseSuccess, "pods: [{containers: {app: {runs: [{after: 5s, oomKill: child, exit: 0}]}}}]",
			"{create: {}}", "killed for want of memory",
		},
		{forgets, properties.OutlivesItsPods, "", running + "{exit: {code: 0}}", "goes from Succeeded to Running after removing"},
		{
			keepsFailure, properties.ClearsFailures, "pods: [{containers: {app: {pull: {error: notFound, times: 1}}}}]",
			"{create: {}}", "PullFailure ends as True",
		},
		{adopts, properties.IgnoresNamesakes, "", running + "{delete: {}}, {create: {}}", "without its namesake"},
	} {
		t.Run(string(c.flaw), func(t *testing.T) {
			head := "checks: [" + c.check + "]\n" + c.pods
			r := run(t, c.flaw, head, c.steps)
			if r.Verdict != scenarios.Failed || r.Failure.Violation == nil || r.Failure.Violation.Invariant != c.check {
				t.Fatalf("it did not break %s:\n%s", c.check, r.Report(""))
			}
			if report := r.Report(""); !strings.Contains(report, c.says) || !strings.Contains(report, r.Failure.Twin.Label) {
				t.Errorf("%q or the twin is missing from:\n%s", c.says, report)
			}
			if stored := r.Scenario.Target.Judge(r.Trace); len(stored) != 1 || stored[0].Invariant != c.check {
				t.Errorf("its trace breaks %v", stored)
			}
			if r := run(t, c.flaw, c.pods, c.steps); r.Verdict != scenarios.Passed {
				t.Errorf("a scenario that names no check has changed its verdict:\n%s", r.Report(""))
			}
			if r := run(t, sound, head, c.steps); r.Verdict != scenarios.Passed {
				t.Errorf("the sound controller fails:\n%s", r.Report(""))
			}
		})
	}
}

func TestWhatAFaultMayFairlyChangeIsNoFinding(t *testing.T) {
	const cancel = `{patch: {merge: {metadata: {labels: {cancelled: "yes"}}}}}`
	for name, c := range map[string]struct {
		habit             habit
		head, steps, ends string
	}{
		"tokens, times and a record of the trouble": {sound, "checks: [same-outcome]", failedCreate, "Running"},
		"a time limit that the outage really trips": {
			sound, "checks: [same-outcome]", "{controller: stop}, {create: {}}, {wait: 6m}", "TooSlow",
		},
		"a step that now comes before the end": {
			sound, "checks: [same-outcome]\n" + finishes,
			"{controller: stop}, {create: {}}, {wait: 30s}, {controller: start}, {wait: 3s}, " + cancel, "Cancelled",
		},
		"a controller that polls": {
			polls, "checks: [no-missed-wakeup, notices-dead-pods]\nsettle: 3m", "{create: {}}, {wait: 11m}, {kill: {}}", "Running",
		},
	} {
		r := run(t, c.habit, c.head, c.steps)
		phase := ""
		for _, entry := range r.Trace.Entries {
			if entry.Object != nil && entry.Object.GroupKind().Kind == "Task" {
				phase = properties.StatusPhase(entry.Object)
			}
		}
		if r.Verdict != scenarios.Passed || phase != c.ends {
			t.Errorf("%s: it ends as %s, want %s:\n%s", name, phase, c.ends, r.Report(""))
		}
	}
}

func TestACheckThatCannotJudgeIsAnError(t *testing.T) {
	r := run(t, sound, "checks: [same-outcome]", "{create: {}}")
	if r.Verdict != scenarios.Errored || !strings.Contains(r.Failure.Summary, "same-outcome judged nothing: no fault on the controller") {
		t.Error(r.Report(""))
	}
}

type realClock struct{ sim.Backend }

func (realClock) Capabilities() sim.Capabilities { return sim.Capabilities{} }

func TestChecksAreSkippedOnARealClock(t *testing.T) {
	s, err := load(sound, "checks: [same-outcome]", failedCreate)
	if err != nil {
		t.Fatal(err)
	}
	if r := scenarios.Run(t.Context(), s, scenarios.RunOptions{Backend: realClock{sim.Memory()}}); r.Verdict != scenarios.Skipped {
		t.Error(r.Report(""))
	}
}

func TestAnExpectedFailurePassesOnlyWhileItIsThatFailure(t *testing.T) {
	const head = "checks: [same-outcome]\nexpectFailure: "
	if r := run(t, givesUp, head+"same-outcome", failedCreate); r.Verdict != scenarios.Passed || r.Expected == nil {
		t.Error(r.Report(""))
	}
	if r := run(t, givesUp, head+"no-panic", failedCreate); r.Verdict != scenarios.Failed || r.Failure.Violation == nil {
		t.Errorf("another failure is excused: %s", r.Report(""))
	}
	if r := run(t, sound, head+"same-outcome", failedCreate); r.Verdict != scenarios.Failed || !strings.Contains(r.String(), "remove") {
		t.Errorf("a defect that is fixed: %s", r.Report(""))
	}
}

func TestMistakesInChecksAreRefused(t *testing.T) {
	for head, says := range map[string]string{
		"checks: [same-outcom]":       `s.yaml:3: unknown check "same-outcom"; did you mean "same-outcome"?`,
		"expectFailure: same-outcome": `s.yaml:3: same-outcome is made only if it is among the scenario's "checks"`,
	} {
		if _, err := load(sound, head, failedCreate); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v", head, err)
		}
	}
}

func TestAFaultThatStrikesAnotherPodIsNoFinding(t *testing.T) {
	const (
		two     = "{create: {}}, {create: {metadata: {name: b}}}, {wait: 10s}"
		reorder = "{api: {verb: create, resource: pods}}, "
		inOrder = "{api: {verb: create, resource: pods, after: {verb: create, resource: pods}}}, "
	)
	for pods, steps := range map[string]string{
		"pods: [{match: {nth: 1}, containers: {app: {runs: [{after: 5s, exit: 1}]}}}]": two,
		"": two + ", {exit: {pod: {nth: 1}, code: 1}}",
	} {
		head := "checks: [same-outcome]\n" + pods
		if r := run(t, sound, head, reorder+steps); r.Verdict != scenarios.Errored || !strings.Contains(r.Failure.Summary, "another pod") {
			t.Error(r.Report(""))
		}
		if r := run(t, sound, head, inOrder+steps); r.Verdict != scenarios.Passed {
			t.Error(r.Report(""))
		}
	}
}
