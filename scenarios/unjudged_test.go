package scenarios_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

func TestAnObjectThatNeverExistedChecksNothing(t *testing.T) {
	pod := barePod("web-a", "Never", "app")
	gone := pod + "wait: 5s\ndelete: {}\n"
	checkAll(t, []runCase{
		{name: "never", steps: pod + "never: {object: Pod/web-b, phase: Failed}", want: scenarios.Failed, line: 5,
			says: `did you mean "web-a"?`},
		{name: "never absent", steps: pod + "never: {object: Job, absent: true}", want: scenarios.Failed, says: "there never was a Job"},
		{name: "by labels", steps: pod + "never: {object: {kind: Pod, labels: {a: b}}, phase: Failed}", want: scenarios.Failed,
			says: "never was"},
		{name: "absent beside others", steps: pod + "expect: {object: Pod/db, absent: true}", want: scenarios.Failed, line: 5,
			says: "never was"},
		{name: "absent after a deletion", steps: gone + "expect: {object: Job, absent: true}", want: scenarios.Failed, says: "never was"},
		{name: "a lasting absent, misspelt", steps: gone + "expect: {object: Pod/webb-a, absent: true, for: 1m}",
			want: scenarios.Failed, says: `"web-a"`},
		{name: "never made, misspelt", steps: pod + "never: {object: Pod/wbe-a}", want: scenarios.Failed, says: `did you mean "web-a"?`},
		{name: "never made", steps: pod + "never: {object: Pod/web-b}\nnever: {object: {kind: Pod, nth: 2}}\nnever: {object: Job}"},
		{name: "a lasting absent", steps: gone + "expect: {object: Pod/web-b, absent: true, for: 1m}"},
		{name: "none of the kind", steps: pod + "wait: 1m\nexpect: {object: Job/j, absent: true}"},
		{name: "no second one", steps: gone + "expect: {object: {kind: Pod, nth: 2}, absent: true}"},
		{name: "made later", steps: "never: {object: Pod/web-a, phase: Failed}\nexpect: {object: Pod/web-a, absent: true}\n" + pod},
	})
}

func TestAnUnfiredFaultSaysWhyAndListsTheRequests(t *testing.T) {
	unfired := func(fault, says string) runCase {
		return runCase{name: fault, target: onepod.Target(onepod.Flaws{}), steps: fault + "\ncreate: {}\nwait: 1m",
			want: scenarios.Failed, line: 4, says: says}
	}
	checkAll(t, []runCase{
		unfired("api: {verb: delete}", "in the whole run: create, get, watch pods; get, watch tasks; update tasks/status"),
		unfired("api: {verb: create, resource: pods.apps}", "the controller asked for pods, not pods.apps"),
		unfired("api: {verb: update, after: {verb: delete}}", `the request that "after" waits for never succeeded`),
		unfired("controller: {action: crash, after: {verb: create, nth: 5}}", "fewer than 5"),
	})
}

func TestAWordThatNeverAppearedBesideANearSpelling(t *testing.T) {
	pod := barePod("p", "Never", "app")
	killed := pod + "oomKill: {}\n"
	// An task's status has no schema, and without transitions its phases are not known.
	taskWith := func(terminal string, waive ...string) *scenarios.Target {
		target := onepod.Target(onepod.Flaws{})
		target.Rules.Transitions, target.Rules.Terminal, target.Rules.Waive = nil, []string{terminal}, waive
		return target
	}
	const done = "create: {}\nkill: {}\nexpect: {phase: Done}\n"
	checkAll(t, []runCase{
		{name: "condition", steps: pod + "never: {conditions: {Redy: True}}", want: scenarios.Failed, line: 5,
			says: `condition "Redy"; did you mean "Ready"?`},
		{name: "condition in CEL", steps: killed + `expect: {cel: "!object.status.conditions.exists(c, c.type == 'ready')"}`,
			want: scenarios.Failed, says: `"Ready"?`},
		{name: "reason", steps: killed + "never: {match: {status: {containerStatuses: [{state: {terminated: {reason: OOMKiled}}}]}}}",
			want: scenarios.Failed, says: `did you mean "OOMKilled"?`},
		{name: "container", steps: killed + "never: {match: {status: {containerStatuses: [{name: ap, ready: true}]}}}",
			want: scenarios.Failed, says: `"app"?`},
		{name: "phase", target: taskWith("Done"), steps: done + "never: {phase: Runnind}", want: scenarios.Failed,
			says: `did you mean "Running"?`},
		{name: "field", target: taskWith("Done"), steps: done + "never: {cel: \"object.status.phaze == 'Done'\"}",
			want: scenarios.Failed, says: `"phase"?`},
		{name: "in the rules", target: taskWith("Donee"), steps: done, want: scenarios.Errored,
			says: `phase "Donee"; did you mean "Done"?`},
		{name: "no phase at all", target: taskWith("Done"), want: scenarios.Errored, says: `no Task ever had the status field "phase"`,
			steps: "controller: stop\ncreate: {}\npatch: {subresource: status, merge: {status: {state: Done}}}\ndelete: {}"},
		{name: "waived", target: taskWith("Donee", "spelling"), steps: done},
		{name: "other words", steps: pod + "never: {conditions: {Unready: True}}\nnever: {conditions: {DisruptionTarget: True}}"},
	})
}

func TestListItemsMatchAnyItem(t *testing.T) {
	pod := barePod("p", "Never", "a", "b") + "patch: {merge: {metadata: {finalizers: [x.io/a, x.io/b]}}}\noomKill: {container: b}\n"
	const oom = "{state: {terminated: {reason: OOMKilled}}}"
	checkAll(t, []runCase{
		{name: "expect", steps: pod + "expect: {match: {status: {containerStatuses: [" + oom + ", {name: a, ready: true}]}}}"},
		{name: "never", steps: pod + "never: {match: {status: {containerStatuses: [" + oom + "]}}}", want: scenarios.Failed,
			says: "containerStatuses[1]"},
		{name: "text", steps: pod + "never: {match: {metadata: {finalizers: [x.io/b]}}}", want: scenarios.Failed, says: "never should"},
		{name: "twice", steps: pod + "expect: {match: {status: {containerStatuses: [" + oom + ", " + oom + "]}}}", want: scenarios.Failed},
		{name: "fields of two items", steps: pod +
			"never: {match: {status: {containerStatuses: [{ready: true, state: {terminated: {}}}]}}}"},
		{name: "a name alone", steps: pod + "never: {match: {spec: {containers: [{name: b}]}}}", want: scenarios.Failed,
			says: "containers[b].name"},
		{name: "empty", steps: pod + "expect: {match: {metadata: {finalizers: []}}}", want: scenarios.Failed},
	})
}

func TestStickyPaths(t *testing.T) {
	for sticky, says := range map[string]string{
		"field: .status.phase":                                 `status.phase was "Pending"`,
		"field: object.status.phase":                           `status.phase was "Pending"`,
		"field: 'status.containerStatuses[0].ready'":           "was false, and became true",
		"field: status.containerStatuses.0.ready":              "was false, and became true",
		"field: 'status.conditions[Ready].status'":             `was "False", and became "True"`,
		`field: 'metadata.labels["example.com/a"]'`:            `was "x", and became "y"`,
		"condition: Ready, status: False":                      "Ready-stays-False: Ready was False",
		"condition: PodScheduled, status: false":               "",
		"field: 'object.spec.containers[app].imagePullPolicy'": "",
	} {
		c := runCase{name: sticky, target: mustLoadTarget(t, podHead+"sticky: [{"+sticky+"}]"), says: says,
			steps: "create: {metadata: {labels: {example.com/a: x}}}\npatch: {merge: {metadata: {labels: {example.com/a: 'y'}}}}"}
		if says != "" {
			c.want = scenarios.Failed
		}
		t.Run(c.name, c.check)
	}
}

func TestACELErrorIsTheAuthors(t *testing.T) {
	for rule, says := range map[string]string{
		`invariants: [{name: a, always: "object.status.reason != 'x'"}]`:      "guard it with has()",
		`invariants: [{name: a, eventually: "1 / size(pods) == 1"}]`:          "division by zero",
		`invariants: [{name: a, always: "object.metadata.name"}]`:             "not a bool",
		"phase: string(object.status.phase + 1)\ntransitions: {A: [B]}":       "no such overload",
		"phase: 'true ? object.status : object.spec'\nterminal: [Terminated]": "gives a map",
	} {
		c := runCase{name: rule, target: mustLoadTarget(t, podHead+rule), steps: "create: {}", want: scenarios.Errored, says: says}
		t.Run(c.name, c.check)
	}
}

func TestAScenarioGetsItsWholeSettle(t *testing.T) {
	late := func(after string) string {
		return "pods: [{containers: {app: {runs: [{after: " + after + ", exit: 1}]}}}]"
	}
	timer := onepod.Target(onepod.Flaws{})
	timer.Settle = time.Hour
	manager := timer.Controller.Manager
	timer.Controller.Manager = func(mgr ctrl.Manager, env sim.Env) error {
		time.AfterFunc(50*time.Minute, func() {
			_ = mgr.GetClient().Delete(context.Background(),
				&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: "a"}})
		})
		return manager(mgr, env)
	}
	patient := onepod.Target(onepod.Flaws{})
	patient.Settle, patient.Rules.Settled = 0, []string{"Running"}
	checkAll(t, []runCase{
		{name: "the target's", target: timer, steps: "create: {}\nnever: {object: Pod, absent: true}", want: scenarios.Failed,
			says: "at 50m"},
		{name: "with no target", steps: barePod("p", "Never", "app") + "never: {phase: Failed}", more: late("15m"),
			want: scenarios.Failed, says: "at 15m"},
		// The last failure comes at 21m50s, and the next try 16m40s later.
		{name: "past the longest back-off", target: patient,
			steps: "api: {verb: create, resource: pods, times: 100}\ncreate: {}\nwait: 22m"},
	})
}

func TestARealClock(t *testing.T) {
	backend := sim.Envtest(sim.EnvtestOptions{})
	t.Cleanup(func() { _ = backend.Close() })
	run := func(rules, more string, limit time.Duration) *scenarios.Result {
		s := script(t, mustLoadTarget(t, podHead+rules), "create: {}", more)
		return scenarios.Run(t.Context(), s, scenarios.RunOptions{Backend: backend, RealTimeLimit: limit, FastKubelet: true})
	}
	if result := run("settled: [Succeeded]", "", time.Second); result.Verdict != scenarios.Failed ||
		!strings.Contains(result.String(), "converges") || !strings.Contains(result.String(), "after 1s, the real-time limit") {
		t.Errorf("not converging: %s", result)
	}
	if result := run("", "settle: 6s", time.Minute); result.Verdict != scenarios.Passed || result.Watched < 6*time.Second ||
		!strings.Contains(result.String(), "; watched ") {
		t.Errorf("a settle of its own: %s", result)
	}
	if result := run("", "settle: 2m", time.Minute); result.Verdict != scenarios.Skipped {
		t.Errorf("a settle past the limit: %s", result)
	}
}

func TestARunWithoutAControllerAtWork(t *testing.T) {
	with := func(controller sim.Controller) *scenarios.Target {
		target := onepod.Target(onepod.Flaws{})
		target.Controller = controller
		return target
	}
	idle := with(sim.Controller{Run: func(ctx context.Context, _ *rest.Config, _ sim.Env) error { <-ctx.Done(); return nil }})
	unregistered := with(sim.Controller{Manager: func(ctrl.Manager, sim.Env) error { return nil }})
	gadget := mustLoadTarget(t, gadgetHead)
	checkAll(t, []runCase{
		{name: "idle", target: idle, steps: "create: {}", want: scenarios.Errored, says: "never made a request"},
		{name: "not its fault", target: unregistered, steps: "create: {}\nexpect: {phase: Running}", want: scenarios.Errored,
			says: "never made a request"},
		{name: "rules", target: with(sim.Controller{}), steps: "create: {}", want: scenarios.Errored, says: "has no controller"},
		{name: "absent", target: gadget, steps: "create: {}\ndelete: {}\nexpect: {absent: true}", want: scenarios.Errored,
			says: "has no controller"},
		{name: "its stand-in is off", target: mustLoadTarget(t, podHead+"without: [scheduler]\nterminal: [Failed]"), steps: "create: {}",
			want: scenarios.Errored, says: "has no controller"},
		{name: "a rule that does break", target: mustLoadTarget(t, podHead+"invariants: [{name: a, always: \"phase != 'Pending'\"}]"),
			steps: "create: {}", want: scenarios.Failed},
		{name: "a test of the CRD", target: gadget, steps: "create: {spec: {version: a}}\nexpect: {match: {spec: {version: a}}}"},
		{name: "the scenario plays it", target: gadget,
			steps: "create: {}\npatch: {subresource: status, merge: {status: {state: Idle}}}\nnever: {match: {status: {state: Busy}}}"},
	})
}

func TestACauseWithNoEffectIsReported(t *testing.T) {
	pod := barePod("p", "Never", "app") + "wait: 5s\n"
	checkAll(t, []runCase{
		{name: "requests", target: soundTask, steps: "api: {verb: delete}\ncreate: {}", want: scenarios.Failed,
			says: "pods; get, watch tasks; "},
		{name: "container", steps: pod, more: "pods: [{containers: {ap: {runs: [{exit: 1}]}}}]", want: scenarios.Failed, line: 6,
			says: `did you mean "app"?`},
		{name: "image", steps: pod, more: "pods: [{images: {app: {runs: [{exit: 1}]}}}]", want: scenarios.Failed,
			says: `no image "app"; did you mean "app:1"?`},
		{name: "status", steps: pod + "patch: {merge: {status: {message: a}}}", want: scenarios.Errored, says: `add "subresource: status"`},
	})
}

// BenchmarkNeverPhases reports how much longer a run with four times the versions takes. It is 4 if that is linear.
func BenchmarkNeverPhases(b *testing.B) {
	run := func(versions int) time.Duration {
		steps := barePod("p", "Never", "app") + "never: {phases: [Failed]}\n"
		for i := range versions {
			steps += fmt.Sprintf("patch: {merge: {metadata: {labels: {a: v%d}}}}\n", i)
		}
		result := scenarios.Run(b.Context(), script(b, nil, steps, ""), scenarios.RunOptions{})
		if result.Verdict != scenarios.Passed {
			b.Fatal(result)
		}
		return result.Elapsed
	}
	for b.Loop() {
		b.ReportMetric(float64(run(8000))/float64(run(2000)), "times")
	}
}
