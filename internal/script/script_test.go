package script

import (
	"reflect"
	"testing"
	"time"
)

func TestExitCode(t *testing.T) {
	three := int32(3)
	for name, c := range map[string]struct {
		run  Run
		code int32
		ends bool
	}{
		"unscripted":           {},
		"only a time":          {run: Run{After: time.Second}, ends: true},
		"only a code":          {run: Run{Exit: &three}, code: 3, ends: true},
		"main OOM kill":        {run: Run{OOMKill: OOMMain, Exit: &three}, code: 137, ends: true},
		"child OOM kill":       {run: Run{OOMKill: OOMChild, After: time.Second}},
		"child OOM kill, exit": {run: Run{OOMKill: OOMChild, Exit: &three}, code: 3, ends: true},
	} {
		if code, ends := (&Process{Run: c.run}).ExitCode(); code != c.code || ends != c.ends {
			t.Errorf("%s: got %d, %t; want %d, %t", name, code, ends, c.code, c.ends)
		}
	}
}

func TestStartedAfterDefaultsToReadyAfter(t *testing.T) {
	p := Process{Run: Run{ReadyAfter: 2 * time.Second}}
	if p.Passes(Startup, time.Second) || !p.Passes(Startup, 2*time.Second) {
		t.Error("the startup probe did not begin to pass at readyAfter")
	}
	p.Run.StartedAfter = new(time.Duration)
	if !p.Passes(Startup, 0) || p.Passes(Readiness, 0) {
		t.Error("startedAfter must apply to the startup probe, and to no other")
	}
}

func TestInheritFillsOnlyWhatIsLeftOut(t *testing.T) {
	base := ContainerScript{Runs: []Run{{Message: "base"}}, OnTerm: &OnTerm{Ignore: true}, PreStop: &Hook{Exit: 1}}
	got := Inherit(ContainerScript{Runs: []Run{}, OnTerm: &OnTerm{}}, base)
	if want := (ContainerScript{Runs: base.Runs, OnTerm: &OnTerm{}, PreStop: base.PreStop}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
