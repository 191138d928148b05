package checks_test

import (
	"slices"
	"testing"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

func TestWhatACronJobStartsIsNoFinding(t *testing.T) {
	for name, c := range map[string]struct{ head, steps string }{
		"more runs, since the faults made the scenario longer": {
			"checks: [same-outcome]\nsettle: 10m", "{create: {}}, {wait: 20s}, {controller: crash}, {wait: 100s}",
		},
		"a run that begins during a probe": {"checks: [no-missed-wakeup, outlives-its-pods]", "{create: {}}, {wait: 3m}"},
		"a run that dies unnoticed": {
			"checks: [notices-dead-pods]\npods: [{match: {name: 'backup-*'}, containers: {backup: {runs: [{after: 6m59s, exit: 0}]}}}]",
			"{create: {}}, {wait: 8m}, {kill: {pod: {kind: Pod, name: 'backup-*'}}}",
		},
	} {
		r := run(t, schedules, c.head, c.steps)
		ran := slices.ContainsFunc(r.Trace.Entries, func(e trace.Entry) bool {
			return e.Object != nil && e.Object.GroupKind().Kind == "Job"
		})
		if r.Verdict != scenarios.Passed || !ran {
			t.Errorf("%s: a Job ran: %v\n%s", name, ran, r.Report(""))
		}
	}
}
