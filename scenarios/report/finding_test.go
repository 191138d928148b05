package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
	"github.com/podsim/podsim/sim/trace"
)

// blind takes a pod that has failed for one that runs.
var blind = onepod.Flaws{Misread: func(pod *corev1.Pod, phase string) string {
	if pod != nil && pod.Status.Phase == corev1.PodFailed {
		return "Running"
	}
	return phase
}}

func play(t *testing.T, flaws onepod.Flaws, steps ...string) *scenarios.Result {
	t.Helper()
	file := filepath.Join(t.TempDir(), "s.yaml")
	text := "apiVersion: podsim/v1\nkind: Scenario\nnodes: 2\nsteps:\n  - " + strings.Join(steps, "\n  - ") + "\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := scenarios.Loader{Default: onepod.Target(flaws)}.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return scenarios.Run(t.Context(), loaded[0], scenarios.RunOptions{})
}

func pageOf(t *testing.T, r *scenarios.Result, name string) string {
	t.Helper()
	folder := t.TempDir()
	if err := (report.Report{Results: []*scenarios.Result{r}}).WriteHTML(folder); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// check wants text to match each pattern, and none that begins with "!".
func check(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		bare, negated := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(bare).MatchString(text) == negated {
			t.Errorf("%s does not hold of:\n%s", pattern, text)
		}
	}
}

func TestATimelineIsAboutTheObjectAtFault(t *testing.T) {
	steps := []string{
		"create: {metadata: {name: other}}", "create: {metadata: {name: victim}}", "wait: 10s",
		"oomKill: {pod: {name: victim}}", "wait: 10s", "controller: restart",
	}
	for i := range 8 {
		steps = append(steps, fmt.Sprintf("create: {metadata: {name: other-%d}}", i), "wait: 10s",
			fmt.Sprintf("exit: {pod: {name: other-%d}, code: 0}", i))
	}
	r := play(t, blind, steps...)
	check(t, r.Report(""), "Timeline of Task/victim,", `fault +oomKill Pod/victim`, `step 4 +oomKill`, `Pod/victim +Failed`,
		`Task/victim +Running`, "controller/restart", "moving on.*victim", `!other\b[^ ]`, "!/other", "!exit:")
	page := pageOf(t, r, "001-s.html")
	check(t, page, `(?s)class="at-fault" title="Task/victim".*title="Pod/victim".*class=" foreign" title="Task/other"`)
}

func TestNoiseWhileSettlingLeavesTheCauseInTheTimeline(t *testing.T) {
	r := play(t, blind, "create: {}", "wait: 10s", "oomKill: {}")
	end := r.Failure.Index
	noise := trace.Entry{At: time.Minute, Change: trace.Change{Type: trace.FaultFired}, Fault: &trace.Fault{Kind: "api/error"}}
	r.Trace.Entries, r.Failure.Index = slices.Insert(r.Trace.Entries, end, slices.Repeat([]trace.Entry{noise}, 100)...), end+100
	text := r.Report("")
	check(t, text, "Timeline:", `step 3 +oomKill`, `fault +oomKill`, `Task/a +Running`, `Pod/a +Failed`, `\.\.\.`)
	if n := strings.Count(text, "\n"); n > 55 {
		t.Errorf("%d lines:\n%s", n, text)
	}
}

// compared is a run that misses the end of its pod, with a twin that does not.
func compared(t *testing.T) *scenarios.Result {
	t.Helper()
	r := play(t, blind, "create: {}", "wait: 10s", "controller: restart", "wait: 5s", "exit: {code: 3, message: <img src=x>}")
	twin := play(t, onepod.Flaws{}, "create: {}", "wait: 10s", "wait: 5s", "exit: {code: 3, message: <img src=x>}")
	var world trace.World
	for _, entry := range twin.Trace.Entries {
		world.Apply(entry.Change)
	}
	const detail = "Task/a ends in Running, and not in Done"
	verdict := trace.Entry{At: r.Simulated, Change: trace.Change{Type: trace.Misbehaved}}
	verdict.Defect = &trace.Defect{Kind: properties.SameOutcome, Summary: detail}
	r.Trace.Entries = append(r.Trace.Entries, verdict)
	r.Failure = &scenarios.Failure{
		Summary: detail, Object: r.Failure.Object, Index: len(r.Trace.Entries) - 1,
		Violation: &properties.Violation{Invariant: properties.SameOutcome, Detail: detail, Subject: r.Failure.Object, Entry: verdict},
		Twin: &result.Twin{
			Label: "without <b>faults", Trace: twin.Trace, Subject: world.List(twin.Scenario.Target.Kind())[0],
			Differences: []result.Difference{
				{What: "status.phase", Here: "Running", There: "Done"},
				{What: strings.Repeat("long.", 30), Here: strings.Repeat("é ", 60) + "END", There: strings.Repeat("<img>", 200)},
			},
		},
	}
	return r
}

func TestAComparisonShowsBothRuns(t *testing.T) {
	r := compared(t)
	text := r.Report("")
	check(t, text, `this run +without <b>faults\n +status.phase +Running +Done\n`, "END", `\.\.\. \d+ moments alike`,
		"!created by scenario", `controller/restart +<\n`, `\n +> +\S+ +Task/a: Done\n`,
		`fault: exit Pod/a app 3 +[\d.]+s +fault: exit Pod/a app 3\n`)
	for line := range strings.SplitSeq(text, "\n") {
		if utf8.RuneCountInString(line) > 160 {
			t.Errorf("too long: %s", line)
		}
	}
	check(t, pageOf(t, r, "001-s.html"), `<h3>this run</h3>`, `<h3>without &lt;b&gt;faults</h3>`, `id="mark-twin-\d+"`,
		`class="step">Task/a: Done`, `<td>status.phase<td class="before"><code>Running`, "!<img", "!<b>faults")

	var written strings.Builder
	var read struct {
		Scenarios []struct {
			Failure struct {
				Object string
				Twin   result.Twin
			}
		}
	}
	if err := (report.Report{Results: []*scenarios.Result{r}}).WriteJSON(&written); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(written.String()), &read); err != nil {
		t.Fatal(err)
	}
	got, want := read.Scenarios[0].Failure, r.Failure.Twin
	if got.Object != "Task/a" || got.Twin.Label != want.Label || !slices.Equal(got.Twin.Differences, want.Differences) {
		t.Errorf("the JSON is %s", &written)
	}
}

func TestAnExpectedFailureIsNeverSilent(t *testing.T) {
	r := play(t, blind, "create: {}", "wait: 10s", "oomKill: {}")
	r.Scenario.ExpectFailure, r.Verdict, r.Expected, r.Failure = "running-has-a-pod", scenarios.Passed, r.Failure, nil
	check(t, r.Report("replay"), `^ok +task/s \(.*; still breaks running-has-a-pod, as expected\)\n$`)
	all := report.Report{Results: []*scenarios.Result{r, watched.Results[0]}}
	check(t, all.Summary(), `^2 passed \(1 with an expected failure\)$`)

	var asJSON, asXML strings.Builder
	if err := all.WriteJSON(&asJSON); err != nil {
		t.Fatal(err)
	}
	check(t, asJSON.String(), `"expectedFailures": 1`, `(?s)"expectedFailure": \{.*"invariant": "running-has-a-pod"`, `!"failure"`)
	var junit struct {
		Output []string `xml:"testsuite>testcase>system-out"`
	}
	if err := all.WriteJUnit(&asXML); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(asXML.String()), &junit); err != nil || len(junit.Output) != 1 {
		t.Fatalf("%v: %s", err, &asXML)
	}
	check(t, junit.Output[0], "^ok .*as expected", "Timeline:")
	check(t, asXML.String(), "!<failure")
	check(t, pageOf(t, r, "index.html"), "Fails as expected:</span> running-has-a-pod")
	check(t, pageOf(t, r, "001-s.html"), "This failure is expected", `class="broken"`)
}
