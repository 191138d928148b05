package devworkspace

import (
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// upTo reports the steps of a start as done, and then the given one as waiting. With "", all are done.
func upTo(waiting ConditionType) report {
	var r report
	for _, kind := range startSequence {
		if kind == waiting {
			r.waiting(kind, "Waiting", "waiting for "+string(kind))
			break
		}
		r.done(kind, string(kind)+" is done")
	}
	return r
}

// advance makes one pass at a time since the epoch.
func advance(ws *DevWorkspace, at time.Duration, found report) {
	now := epoch.Add(at)
	ws.Status = nextStatus(ws, taskFor(ws, DefaultConfig(), now), found, DefaultConfig(), now)
}

func starting() *DevWorkspace {
	ws := &DevWorkspace{Spec: Spec{Started: true}}
	advance(ws, 0, upTo(Resolved))
	return ws
}

func TestProgressTimeout(t *testing.T) {
	type pass struct {
		at      time.Duration
		waiting ConditionType
	}
	const m = time.Minute
	for name, c := range map[string]struct {
		passes []pass
		want   Phase
	}{
		"a second early":            {[]pass{{0, DeploymentReady}, {5*m - time.Second, DeploymentReady}}, Starting},
		"on time":                   {[]pass{{0, DeploymentReady}, {5 * m, DeploymentReady}}, Failing},
		"progress restarts it":      {[]pass{{0, DeploymentReady}, {4 * m, Ready}, {8 * m, Ready}}, Starting},
		"progress on the late pass": {[]pass{{0, DeploymentReady}, {60 * m, Ready}}, Starting},
		"ready on the late pass":    {[]pass{{0, Ready}, {60 * m, ""}}, Running},
		"flapping is no progress":   {[]pass{{0, Ready}, {3 * m, DeploymentReady}, {4 * m, Ready}, {5 * m, Ready}}, Failing},
		"Running earns a new one":   {[]pass{{0, ""}, {60 * m, DeploymentReady}, {64 * m, DeploymentReady}}, Starting},
	} {
		ws := starting()
		for _, p := range c.passes {
			advance(ws, p.at, upTo(p.waiting))
		}
		if ws.Status.Phase != c.want {
			t.Errorf("%s: got %s, want %s", name, ws.Status.Phase, c.want)
		}
	}
}

func TestRunningFailsOnlyThroughStarting(t *testing.T) {
	ws, doomed := starting(), upTo(DeploymentReady)
	doomed.failure = &failure{"CrashLoopBackOff", "it crashes"}
	var phases []Phase
	for _, found := range []report{upTo(""), doomed, doomed, {}, {drained: true}} {
		advance(ws, time.Second, found)
		phases = append(phases, ws.Status.Phase)
	}
	if want := []Phase{Running, Starting, Failing, Failing, Failed}; !slices.Equal(phases, want) || ws.Status.Message != "it crashes" {
		t.Errorf("got %v and %q, want %v and the failure's message", phases, ws.Status.Message, want)
	}
}

func TestTheSameReportGivesTheSameStatus(t *testing.T) {
	ws := starting()
	advance(ws, time.Second, upTo(""))
	advance(ws, 2*time.Second, upTo(StorageReady))
	before := *ws.Status.DeepCopy()
	advance(ws, time.Minute, upTo(StorageReady))
	if !equality.Semantic.DeepEqual(before, ws.Status) {
		t.Errorf("it went from %+v to %+v", before, ws.Status)
	}
	want := Condition{Type: Ready, Status: corev1.ConditionUnknown, LastTransitionTime: metav1.NewTime(epoch.Add(2 * time.Second))}
	if got := ws.Status.Condition(Ready); !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMessage(t *testing.T) {
	is := func(kind ConditionType) Condition {
		return Condition{Type: kind, Status: "True", Message: string(kind)}
	}
	not := func(kind ConditionType) Condition {
		return Condition{Type: kind, Status: "False", Message: "no " + string(kind)}
	}
	for want, status := range map[string]Status{
		"Error":                    {Phase: Failing, Conditions: []Condition{is(Error), is(FailedStart)}},
		"FailedStart":              {Phase: Failed, Conditions: []Condition{not(Started), is(FailedStart)}},
		"http://a":                 {Phase: Running, MainURL: "http://a", Conditions: []Condition{is(Ready)}},
		"The workspace is running": {Phase: Running},
		"Stopping":                 {Phase: Stopping, MainURL: "http://a", Conditions: []Condition{not(Started)}},
		"no Resolved":              {Phase: Starting, Conditions: []Condition{is(Started), not(Resolved), not(Ready)}},
		"[warning] Resolved":       {Phase: Starting, Conditions: []Condition{is(Started), is(Resolved), is(Warning)}},
	} {
		if got := status.summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAFailedReadLeavesAPassInDoubt(t *testing.T) {
	refused := errors.New("refused")
	if write, read := (report{err: refused}), (report{err: errors.Join(inconclusive{refused})}); write.inDoubt() || !read.inDoubt() {
		t.Errorf("in doubt after a write: %t, after a read: %t", write.inDoubt(), read.inDoubt())
	}
}
