package programtests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

const oneProbe = "[{name: probe, go: PROGRAMS/probe}]"

// load writes a target with the processes, in which PROGRAMS stands for testdata, and a scenario with a step on each line.
func load(t *testing.T, processes, steps string) *scenarios.Scenario {
	t.Helper()
	loaded, err := scenarios.Loader{}.Load(writeScenario(t, processes, steps))
	if err != nil {
		t.Fatal(err)
	}
	return loaded[0]
}

func writeScenario(t *testing.T, processes, steps string) (path string) {
	t.Helper()
	programs, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "target.yaml"), "apiVersion: podsim/v1\nkind: Target\n"+
		"sample: {apiVersion: v1, kind: ConfigMap, metadata: {name: subject}}\n"+
		"processes: "+strings.ReplaceAll(processes, "PROGRAMS", programs)+"\n")
	text := "apiVersion: podsim/v1\nkind: Scenario\ntarget: target.yaml\nsteps:\n"
	for line := range strings.Lines(strings.TrimSpace(steps) + "\n") {
		text += "  - " + strings.TrimLeft(line, "\t ")
	}
	path = filepath.Join(folder, "scenario.yaml")
	writeFile(t, path, text)
	return path
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, processes, steps string) *scenarios.Result {
	t.Helper()
	return scenarios.Run(t.Context(), load(t, processes, steps), scenarios.RunOptions{})
}

func mustPass(t *testing.T, result *scenarios.Result) *scenarios.Result {
	t.Helper()
	if result.Verdict != scenarios.Passed {
		t.Fatalf("%s:\n%s", result.Verdict, result.Report(""))
	}
	return result
}

// order is the steps that have the probe do something, and wait until it has.
func order(deed string) string {
	return fmt.Sprintf("create: {data: {do: %q}}\nexpect: {cel: has(object.data.did), within: 2h}\n", deed)
}

// did returns the probe's answer, and when it came.
func did(t *testing.T, result *scenarios.Result) (answer string, entry trace.Entry) {
	t.Helper()
	for _, entry := range result.Trace.Entries {
		if entry.Object == nil {
			continue
		}
		if object, ok := entry.Object.Value().(*corev1.ConfigMap); ok && object.Data["did"] != "" {
			return object.Data["did"], entry
		}
	}
	t.Fatalf("the probe did nothing:\n%s", logOf(result))
	return "", entry
}

func logOf(result *scenarios.Result) string {
	var text strings.Builder
	for _, line := range result.Logs {
		fmt.Fprintln(&text, line.At.Round(100*time.Millisecond), line.Text)
	}
	return text.String()
}

func stored(t *testing.T, result *scenarios.Result) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := result.Trace.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
