package scenarios_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

var soundTask = onepod.Target(onepod.Flaws{})

// script loads a scenario whose steps are the given lines, from line 4 on. more is further top-level YAML.
func script(t testing.TB, target *scenarios.Target, steps, more string) *scenarios.Scenario {
	t.Helper()
	text := "apiVersion: podsim/v1\nkind: Scenario\nsteps:\n"
	for line := range strings.Lines(strings.TrimSpace(steps) + "\n") {
		text += "  - " + strings.TrimLeft(line, "\t ")
	}
	loaded, err := scenarios.Loader{Default: target, FS: fstest.MapFS{"s.yaml": {Data: []byte(text + more)}}}.Load("s.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return loaded[0]
}

func barePod(name, policy string, containers ...string) string {
	var list []string
	for _, container := range containers {
		list = append(list, fmt.Sprintf("{name: %s, image: 'app:1'}", container))
	}
	return fmt.Sprintf("apply: {apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {restartPolicy: %s, containers: [%s]}}\n",
		name, policy, strings.Join(list, ", "))
}

type runCase struct {
	name, steps, more string
	target            *scenarios.Target
	want              scenarios.Verdict
	// line and says are where it fails, and part of the summary or of a comparison.
	line int
	says string
}

func (c runCase) check(t *testing.T) {
	t.Helper()
	result := scenarios.Run(t.Context(), script(t, c.target, c.steps, c.more), scenarios.RunOptions{})
	if c.want == "" {
		c.want = scenarios.Passed
	}
	if result.Verdict != c.want {
		t.Fatalf("%s, want %s: %+v\nlogs: %v", result.Verdict, c.want, result.Failure, result.Logs)
	}
	if f := result.Failure; f != nil {
		if said := fmt.Sprint(f.Summary, f.Comparisons); !strings.Contains(said, c.says) || c.line > 0 && f.Pos.Line != c.line {
			t.Errorf("line %d: %s\nwant line %d: %s", f.Pos.Line, said, c.line, c.says)
		}
	}
}

func checkAll(t *testing.T, cases []runCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, c.check)
	}
}

func TestExpect(t *testing.T) {
	pod := barePod("p", "Never", "app")
	checkAll(t, []runCase{
		{name: "a brief state is not missed", steps: pod + `expect: {phase: Running}
			kill: {}
			expect: {phase: Running, conditions: {Ready: False}, within: 0s}
			expect: {phases: [Pending, Running, Failed]}`},
		{name: "a state before the previous step does not count", steps: pod + "wait: 10s\nexpect: {phase: Pending}",
			want: scenarios.Failed, line: 6, says: "phase Pending Running false"},
		{name: "list items match by name", steps: pod + `oomKill: {}
			expect: {match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}}}
			expect: {match: {status: {conditions: [{type: Ready, status: False}]}}}`},
		{name: "a mismatch names the leaf", steps: pod + `exit: {code: 3}
			expect: {match: {status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 4}}}]}}}`,
			want: scenarios.Failed, says: "status.containerStatuses[app].state.terminated.exitCode 4 3"},
		{name: "an absent condition matches nothing", steps: pod + "expect: {conditions: {Nope: False}}", want: scenarios.Failed,
			says: "absent"},
		{name: "a missing field is false", steps: pod + `expect: {cel: "object.status.reason != 'x'"}`, want: scenarios.Failed,
			says: "no such key: reason"},
		{name: "a deleted object keeps its last version",
			steps: pod + "wait: 5s\ndelete: {}\nexpect: {absent: true}\nexpect: {phase: Succeeded}"},
		{name: "but not under for", steps: pod + "wait: 5s\ndelete: {force: true}\nexpect: {phase: Running, for: 1s}",
			want: scenarios.Failed, says: "none"},
		{name: "for notices a break", steps: pod + "expect: {phase: Running, for: 1m}",
			more: "pods: [{containers: {app: {runs: [{after: 20s, exit: 1}]}}}]",
			want: scenarios.Failed, says: "for only"},
		{name: "as binds a UID", steps: pod + "expect: {phase: Running, as: first}\ndelete: {force: true}\n" + pod +
			"expect: {object: first, absent: true, for: 10s}\nexpect: {object: {kind: Pod, nth: 2}, phase: Running}"},
		{name: "never looks back", steps: pod + "wait: 10s\nnever: {phase: Pending}", want: scenarios.Failed, line: 6,
			says: "never Pending"},
		{name: "never looks ahead", steps: "never: {phase: Failed}\n" + pod + "kill: {}", more: "settle: 1m", want: scenarios.Failed,
			line: 4},
		{name: "never holds", steps: pod + "never: {absent: true}\nnever: {phase: Failed}\nexit: {code: 0}", more: "settle: 1m"},
	})
}

func TestVerbs(t *testing.T) {
	pod := barePod("p", "Never", "app")
	checkAll(t, []runCase{
		{name: "several pods are listed", steps: pod + barePod("q", "Never", "app") + "kill: {}", want: scenarios.Errored,
			says: "Pod/p, Pod/q"},
		{name: "a live pod comes before an ended one", steps: pod + "kill: {}\nexpect: {phase: Failed}\n" + barePod("q", "Never", "app") +
			"exit: {code: 0}\nexpect: {object: Pod/q, phase: Succeeded}"},
		{name: "several containers are listed", steps: barePod("p", "Never", "a", "b") + "kill: {}", want: scenarios.Errored, says: "a, b"},
		{name: "a container that never runs", steps: pod + "kill: {}", more: "pods: [{containers: {app: {pull: {error: notFound}}}}]",
			want: scenarios.Failed, line: 5, says: "no running container"},
		{name: "each kill waits for a start", steps: barePod("p", "Always", "app") + "kill: {}\nkill: {}\nkill: {}\n" +
			"expect: {match: {status: {containerStatuses: [{name: app, restartCount: 3}]}}}"},
		{name: "apply updates", steps: pod + strings.Replace(pod, "app:1", "app:2",
			1) + "expect: {match: {spec: {containers: [{name: app, image: 'app:2'}]}}, within: 0s}"},
		{name: "a misspelt field is refused", steps: strings.Replace(pod, "restartPolicy", "restartPolcy", 1),
			want: scenarios.Errored, says: "restartPolcy"},
		{name: "patch", steps: pod + "patch: {merge: {metadata: {labels: {a: b}}}}\n" +
			"expect: {object: {kind: Pod, labels: {a: b}}, within: 0s}"},
		{name: "eviction", steps: pod + "evict: {by: api}\nexpect: {conditions: {DisruptionTarget: True}, within: 0s}\n" +
			"expect: {absent: true}"},
		{name: "preemption", steps: pod + "evict: {by: preemption}\n" +
			"expect: {match: {status: {conditions: [{type: DisruptionTarget, reason: PreemptionByScheduler}]}}}"},
		{name: "eviction by the kubelet", steps: pod + "evict: {by: kubelet}\nexpect: {match: {status: {reason: Evicted}}}"},
		{name: "a reboot ends at its effect", steps: pod + "expect: {phase: Running}\nnode: {action: reboot}\n" +
			`expect: {cel: "object.status.containerStatuses[0].state.terminated.exitCode == 255", within: 0s}`},
		{name: "a node that is down hides an exit", more: "nodes: 2", steps: pod + `expect: {phase: Running}
			node: {action: down, of: Pod}
			exit: {code: 1}
			expect: {phase: Running, for: 2m}
			node: {action: up}
			expect: {phase: Failed}`},
		{name: "a probe that the pod lacks", steps: pod + "probe: {readiness: false}", want: scenarios.Failed, says: "no readiness probe"},
		{name: "a pods entry that matches nothing", steps: pod + "wait: 5s", more: "pods:\n  - match: {name: q}",
			want: scenarios.Failed, line: 7, says: "matched no pod"},
	})
}

func faultsIn(result *scenarios.Result) (kinds []string) {
	for _, entry := range result.Trace.Entries {
		if entry.Fault != nil {
			kinds = append(kinds, entry.Fault.Kind)
		}
	}
	return kinds
}

func TestControllerFaults(t *testing.T) {
	cases := []runCase{
		{name: "errors delay", steps: `api: {verb: create, resource: pods, times: 12}
			create: {}
			expect: {object: Pod, absent: true, for: 10s}
			expect: {phase: Running}`},
		{name: "clear lifts them", steps: "api: {verb: create, times: 1000}\ncreate: {}\nwait: 1s\nclear: {}\nexpect: {phase: Running}"},
		{name: "a conflict comes with a competing write", steps: `api: {verb: update, resource: tasks/status, fault: conflict}
			create: {}
			expect: {cel: "'podsim.test/rival' in object.metadata.annotations && phase == ''"}
			expect: {phase: Running}`},
		{name: "a lost response has taken effect", steps: `api: {verb: create, resource: pods, fault: lostResponse, times: 1000}
			create: {}
			expect: {phase: Running}`},
		{name: "a time-out has none", steps: "api: {verb: create, fault: timeout}\ncreate: {}\n" +
			"expect: {object: Pod, absent: true, for: 4s}\nexpect: {phase: Running}"},
		{name: "throttling", steps: "api: {verb: create, fault: throttle, times: 3}\ncreate: {}\n" +
			"expect: {object: Pod, absent: true, for: 2s}\nexpect: {phase: Running}"},
		{name: "lag", steps: "watch: {resource: tasks, lag: 20s}\ncreate: {}\nexpect: {object: Pod, absent: true, for: 19s}\n" +
			"expect: {object: Pod, within: 2s}"},
		{name: "a hold replays what it missed", steps: `create: {}
			expect: {phase: Running}
			watch: {hold: true}
			kill: {}
			expect: {phase: Running, for: 1h}
			watch: {release: all}
			expect: {phase: Done, within: 1s}`},
		{name: "or lists again", steps: `watch: {resource: pods, hold: true, after: {verb: update, resource: tasks/status}}
			create: {}
			kill: {}
			wait: 10s
			watch: {resource: pods, release: latest}
			expect: {phases: [Pending, Done]}`},
		{name: "stop and start", steps: `controller: {action: stop}
			create: {}
			expect: {object: Pod, absent: true, for: 1h}
			controller: {action: start}
			expect: {phase: Running}`},
		{name: "a stop comes right after the write", steps: `controller: {action: stop, after: {verb: create, resource: pods}}
			create: {}
			expect: {object: Pod, phase: Running}
			expect: {cel: "phase == ''", for: 1m}`},
		{name: "a crash restarts it", steps: "controller: {action: crash, after: {verb: write, nth: 2}}\ncreate: {}\n" +
			"expect: {phase: Running}"},
		{name: "an API fault that never fires", steps: "create: {}\napi: {verb: delete}\nwait: 1m", want: scenarios.Failed, line: 5,
			says: "never fired"},
		{name: "a hold on what is not watched", steps: "watch: {resource: secrets, hold: true}\ncreate: {}\nwait: 1m",
			want: scenarios.Failed, line: 4, says: "never fired"},
		{name: "a release with no hold", steps: "watch: {release: all}", want: scenarios.Failed, says: "nothing was held"},
	}
	for i := range cases {
		cases[i].target = soundTask
	}
	checkAll(t, cases)
}

const stormy = `create: {}
	create: {metadata: {name: b}}
	api: {verb: update, fault: conflict, times: 2}
	controller: {action: crash, after: {verb: create, resource: pods}}
	create: {metadata: {name: c}}
	expect: {phase: Running}
	watch: {hold: true}
	oomKill: {pod: Pod/a}
	watch: {release: latest}
	node: {action: reboot}
	delete: {object: Task/b}`

func stored(t *testing.T, result *scenarios.Result) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := result.Trace.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestASeedReplays(t *testing.T) {
	s := script(t, soundTask, stormy, "vary: true")
	orders := map[string]bool{}
	for seed := range uint64(60) {
		first := scenarios.Run(t.Context(), s, scenarios.RunOptions{Seed: &seed})
		if first.Verdict != scenarios.Passed {
			t.Fatalf("seed %d: %s: %+v", seed, first.Verdict, first.Failure)
		}
		if again := scenarios.Run(t.Context(), s, scenarios.RunOptions{Seed: &seed}); !bytes.Equal(stored(t, first), stored(t, again)) {
			t.Fatalf("seed %d gave two traces", seed)
		}
		var order strings.Builder
		for _, entry := range first.Trace.Entries {
			fmt.Fprint(&order, entry.Actor, entry.Type)
		}
		orders[order.String()] = true
	}
	if len(orders) < 30 {
		t.Errorf("60 seeds gave only %d orders of writes", len(orders))
	}
}

func TestAStoredTraceIsWhole(t *testing.T) {
	result := scenarios.Run(t.Context(), script(t, soundTask, stormy, ""), scenarios.RunOptions{})
	read, err := trace.Read("t.jsonl", bytes.NewReader(stored(t, result)))
	if err != nil {
		t.Fatal(err)
	}
	again := &scenarios.Result{Trace: read}
	if !bytes.Equal(stored(t, result), stored(t, again)) {
		t.Error("the trace changed on its way through a file")
	}
	want := "[controller/crash api/conflict api/conflict oomKill watch/hold watch/release node/reboot delete]"
	if got := fmt.Sprint(faultsIn(again)); got != want {
		t.Errorf("faults %s, want %s", got, want)
	}
}

func BenchmarkRun(b *testing.B) {
	s := script(b, soundTask, "create: {}\noomKill: {}\nexpect: {phase: Done}", "")
	for b.Loop() {
		if result := scenarios.Run(b.Context(), s, scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
			b.Fatal(result.Failure)
		}
	}
}
