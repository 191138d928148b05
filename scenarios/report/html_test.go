package report_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/report"
	"github.com/podsim/podsim/sim/trace"
)

var watched = report.Report{Results: []*scenarios.Result{
	{Scenario: &scenarios.Scenario{Name: "oom"}, Verdict: scenarios.Passed, Trace: &trace.Trace{}, Watched: 23 * time.Second},
}}

func TestReportsSayHowLongARealClockWatched(t *testing.T) {
	var text strings.Builder
	if err := watched.WriteJSON(&text); err != nil || !strings.Contains(text.String(), `"watchedSeconds": 23`) {
		t.Errorf("%s, %v", &text, err)
	}
	folder := t.TempDir()
	for range 2 { // the second replaces the first
		if err := watched.WriteHTML(folder); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"index.html", "001-oom.html"} {
		if page, _ := os.ReadFile(filepath.Join(folder, name)); !strings.Contains(string(page), "watched for 23s") {
			t.Errorf("%s is:\n%s", name, page)
		}
	}
}

func TestAnotherPageIsNotReplaced(t *testing.T) {
	for _, name := range []string{"index.html", "001-oom.html"} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, name), []byte("<p>mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := watched.WriteHTML(folder)
		files, _ := os.ReadDir(folder)
		if page, _ := os.ReadFile(filepath.Join(folder, name)); err == nil || string(page) != "<p>mine" || len(files) != 1 {
			t.Errorf("%s is %q, among %d files: %v", name, page, len(files), err)
		}
	}
}

func TestAPageShowsNoMoreOfAStepThanTheTraceDoes(t *testing.T) {
	patch := scenarios.Step{Patch: &scenarios.Patch{Merge: scenarios.Fields{"data": map[string]any{"password": "CANARY"}}}}
	result := &scenarios.Result{
		Scenario: &scenarios.Scenario{Name: "s", Steps: []scenarios.Step{patch, patch}}, Verdict: scenarios.Passed,
		Trace: &trace.Trace{Entries: []trace.Entry{
			{Change: trace.Change{Type: trace.StepBegan}, Step: &trace.Step{Number: 1, Text: "as told"}},
		}},
	}
	folder := t.TempDir()
	if err := (report.Report{Results: []*scenarios.Result{result}}).WriteHTML(folder); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(folder, "001-s.html"))
	if !strings.Contains(string(page), "<code>as told</code><li><code>patch (not reached)") || strings.Contains(string(page), "CANARY") {
		t.Errorf("the page is:\n%s", page)
	}
}
