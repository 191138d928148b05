package properties_test

import (
	"errors"
	"testing"
	"time"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func withinAMinute(check properties.Check) properties.Rules {
	return properties.Rules{Invariants: []properties.Invariant{{Name: "prompt", Eventually: check, Within: time.Minute}}}
}

var readyInAMinute = withinAMinute(properties.MustCEL("phase == 'Ready'"))

func TestWithin(t *testing.T) {
	starting := func() *testTrace { return newTrace().phases("Starting") }
	failRequests := func(s *testTrace, n int) *testTrace {
		for range n {
			s.fault("api/error", "")
		}
		return s
	}
	failLists := func(s *testTrace, n int) *testTrace {
		for range n {
			s.add(trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &trace.Fault{Kind: "api/error", Detail: "list pods"}})
		}
		return s
	}
	const late, onTime = "without disturbance", ""
	for name, c := range map[string]struct {
		trace *testTrace
		says  string
	}{
		"at the last moment":   {starting().after(time.Minute).phases("Ready").mark(trace.Settled), onTime},
		"late, in one entry":   {starting().after(61 * time.Second).phases("Ready"), "after 1m1s " + late},
		"never":                {starting().after(time.Hour).mark(trace.Settling), late},
		"not when settled":     {starting().mark(trace.Settled), "is false"},
		"twice, each on time":  {starting().after(time.Minute).phases("Ready", "Starting").after(time.Minute).phases("Ready"), onTime},
		"writes do not extend": {starting().after(time.Minute).phases("Starting", "Ready"), late},

		"deleted on time": {starting().remove("w").after(time.Hour).mark(trace.Settled), onTime},
		"deleted late":    {starting().after(time.Hour).remove("w"), late},

		"while it is down":  {starting().mark(trace.Impaired).after(time.Hour).phases("Ready"), onTime},
		"as it recovers":    {starting().mark(trace.Impaired).mark(trace.Restored).after(80 * time.Second).phases("Ready"), onTime},
		"after it recovers": {starting().mark(trace.Impaired).mark(trace.Restored).after(81 * time.Second).phases("Ready"), late},

		"late before it goes down":    {starting().after(time.Hour).mark(trace.Impaired).phases("Ready"), late},
		"late before a request fails": {starting().after(time.Hour).fault("api/error", "").phases("Ready"), late},
		"a pod's fault is no excuse":  {starting().after(time.Minute).fault("oomKill", "Pod/p").phases("Ready"), late},

		// After 16 failures in a row, controller-runtime waits for 164 seconds.
		"in a short back-off":   {failRequests(starting(), 3).after(80 * time.Second).phases("Ready"), onTime},
		"after a short one":     {failRequests(starting(), 3).after(81 * time.Second).phases("Ready"), late},
		"in a long back-off":    {failRequests(starting(), 16).after(224 * time.Second).phases("Ready"), onTime},
		"after the longest one": {failRequests(starting(), 100).after(18 * time.Minute).phases("Ready"), late},
		"old failures are forgotten": {
			failRequests(failRequests(newTrace().phases("Ready"), 16).after(time.Hour).phases("Starting"), 1).
				after(81 * time.Second).phases("Ready"),
			late,
		},

		// After seven failed lists, an informer waits for up to a minute.
		"in an informer's back-off": {failLists(starting(), 7).after(125 * time.Second).phases("Ready"), onTime},
		"after an informer's":       {failLists(starting(), 7).after(126 * time.Second).phases("Ready"), late},
		"after seven failed writes": {failRequests(starting(), 7).after(81 * time.Second).phases("Ready"), late},
		"old lists are forgotten": {
			failLists(failLists(newTrace().phases("Ready"), 7).after(time.Hour).phases("Starting"), 1).
				after(81 * time.Second).phases("Ready"),
			late,
		},

		"in a gap":       {starting().after(time.Hour).mark(trace.Gap).after(time.Hour).phases("Ready").mark(trace.Resynced), onTime},
		"just after one": {starting().mark(trace.Gap).after(time.Hour).mark(trace.Resynced).after(time.Minute).phases("Ready"), onTime},
		"long after one": {starting().mark(trace.Gap).mark(trace.Resynced).after(61 * time.Second).phases("Ready"), late},
	} {
		t.Run(name, func(t *testing.T) {
			if c.says == onTime {
				c.trace.breaks(t, readyInAMinute, "", "")
			} else {
				c.trace.breaks(t, readyInAMinute, "prompt", c.says)
			}
		})
	}
}

func TestWithinSeesWhatOtherSubjectsDo(t *testing.T) {
	rules := withinAMinute(func(s *properties.State) error {
		if len(s.World.List(widgetKind)) < 2 {
			return errors.New("it is alone")
		}
		return nil
	})
	newTrace().phases("A").write("a", widget("other", nil)).after(time.Hour).mark(trace.Settled).breaks(t, rules, "", "")
}

func TestWithinWaitsForAMissingFieldButForNoOtherMistake(t *testing.T) {
	hasURL := withinAMinute(properties.MustCEL("object.status.url != ''"))
	newTrace().phases("A").write("a", widget("w", fields{"url": "x"})).mark(trace.Settled).breaks(t, hasURL, "", "")
	for name, found := range map[string][]*properties.Violation{
		"a field that stays missing": newTrace().phases("A").after(time.Hour).phases("A").judge(hasURL),
		"a wrong type":               newTrace().phases("A").judge(withinAMinute(properties.MustCEL("object.status.phase > 1"))),
	} {
		if len(found) != 1 || !found[0].Mistake {
			t.Errorf("%s: got %v, want one mistake", name, found)
		}
	}
}

func TestAskingEarlyLeavesADeadlineAlone(t *testing.T) {
	s := newTrace().phases("Starting").after(time.Minute).phases("Starting", "Starting")
	judge := properties.NewJudge(readyInAMinute, widgetKind, s.Header)
	for i, entry := range s.Entries {
		if found, last := judge.Observe(entry), i == len(s.Entries)-1; (len(found) > 0) != last {
			t.Errorf("entry %d broke %v", i, found)
		} else if !last && judge.Unsettled() == nil {
			t.Errorf("the run could settle after entry %d", i)
		}
	}
}
