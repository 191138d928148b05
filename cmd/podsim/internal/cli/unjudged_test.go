package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
)

const podSample = "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}"

// writeFile writes a file in a new folder, and returns its path.
func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// podScenarios writes a file of scenarios named s0, s1 and so on, which expect a pod in a phase.
func podScenarios(t testing.TB, count int, phase string) string {
	t.Helper()
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "---\n{apiVersion: podsim/v1, kind: Scenario, name: s%d, steps: [{apply: %s}, {expect: {phase: %s}}]}\n",
			i, podSample, phase)
	}
	return writeFile(t, "many.yaml", text.String())
}

func podTarget(t *testing.T, more string) string {
	t.Helper()
	return writeFile(t, "target.yaml", "apiVersion: podsim/v1\nkind: Target\nsample: "+podSample+"\n"+more)
}

func reportFlags(folder string) []string {
	return []string{"--junit", folder + "/junit.xml", "--json", folder + "/results.json", "--html", folder}
}

// reportsAnError checks that each report in a folder has an error for a scenario.
func reportsAnError(t *testing.T, folder, name, why string) {
	t.Helper()
	for file, pattern := range map[string]string{
		"junit.xml":  `<testcase name="` + name + `"[^>]*>\s*<error message="[^"]*` + why,
		"index.html": `class="error">.*>` + name + `<.*(\n.*){0,2}` + why,
	} {
		if text := readFile(t, folder, file); !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%s does not match %s:\n%s", file, pattern, text)
		}
	}
	var results struct {
		Errors    int
		Scenarios []struct {
			Name, Verdict string
			Failure       struct{ Summary string }
		}
	}
	if err := json.Unmarshal([]byte(readFile(t, folder, "results.json")), &results); err != nil {
		t.Fatal(err)
	}
	for _, s := range results.Scenarios {
		if s.Name == name && s.Verdict == "error" && strings.Contains(s.Failure.Summary, why) && results.Errors > 0 {
			return
		}
	}
	t.Errorf("the JSON report is %+v", results)
}

// watchedOutput calls a function before each write.
type watchedOutput struct {
	bytes.Buffer
	before func()
}

func (w *watchedOutput) Write(p []byte) (int, error) {
	w.before()
	return w.Buffer.Write(p)
}

func TestReportsNameWhatDidNotRun(t *testing.T) {
	folder := t.TempDir()
	output := podsim(t, 1, append([]string{"run", "testdata/broken.yaml", "--fail-fast"}, reportFlags(folder)...)...)
	contains(t, output, "Not run, since --fail-fast", "testdata/broken.yaml:10: fine")
	reportsAnError(t, folder, "fine", "not run: --fail-fast")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := &watchedOutput{before: func() {
		if ctx.Err() == nil { // this is what a kill would leave
			reportsAnError(t, folder, "s0", "not run: the run has not ended")
		}
		interrupt()
	}}
	args := append([]string{"podsim", "run", podScenarios(t, 300, "Running")}, reportFlags(folder)...)
	if status := cli.Run(ctx, args, interrupted, interrupted); status != 2 {
		t.Errorf("the status is %d", status)
	}
	contains(t, interrupted.String(), "ok s0", "Not run, since the run was interrupted", ": s299\n")
	reportsAnError(t, folder, "s299", "not run: the run was interrupted")
}

func TestATraceThatIsCutShortDoesNotPass(t *testing.T) {
	file, sound := filepath.Join(t.TempDir(), "trace.jsonl"), podTarget(t, "")
	podsim(t, 0, "run", "testdata/broken.yaml", "--name", "fine", "--trace", file)
	counted := readFile(t, file)
	for _, whole := range []string{counted, regexp.MustCompile(`,"entries":\d+`).ReplaceAllString(counted, "")} {
		podsim(t, 0, "check", writeFile(t, "whole.jsonl", whole), "--target", sound)
		lastLine := strings.LastIndex(strings.TrimSpace(whole), "\n") + 1
		for _, end := range []int{strings.Index(whole, "\n") + 1, lastLine, lastLine + 5} {
			cut, folder := writeFile(t, "cut.jsonl", whole[:end]), t.TempDir()
			contains(t, podsim(t, 2, append([]string{"check", cut, "--target", sound}, reportFlags(folder)...)...), "ERROR", "cut short")
			reportsAnError(t, folder, "fine", "cut short")
			if end >= lastLine {
				contains(t, podsim(t, 1, "check", cut, "--target", "testdata/pods-never-fail.yaml"), `"never-fails" is broken`, "cut short")
			}
		}
	}
	podsim(t, 0, "check", "../../../../sim/trace/testdata/v1.jsonl")
}

func TestAnExplorationWithoutFaultsDoesNotPass(t *testing.T) {
	const most = "exit, oomKill, loseContainer, probe, kill, evict, delete, patch, node, pods"
	out := t.TempDir()
	nothing, onlyCreate := podTarget(t, "exploration: {avoid: [create, "+most+"]}"), podTarget(t, "exploration: {avoid: ["+most+"]}")
	contains(t, podsim(t, 2, "explore", "--target", nothing, "--duration=1h"), "avoids every fault")
	contains(t, podsim(t, 2, "explore", "--target", onlyCreate, "--runs=4", "--out", out), "no fault fired")
	contains(t, podsim(t, 2, "merge", filepath.Join(out, "summary.json"), "--out", t.TempDir()), "no fault fired")
}

func TestFindingsOfAnyNameRunFromTheirFolder(t *testing.T) {
	target := podTarget(t, `invariants:
  - {name: 日本, always: "phase != 'Failed' || has(object.metadata.deletionTimestamp)"}
  - {name: ..., always: "phase != 'Succeeded' || has(object.metadata.deletionTimestamp)"}
exploration: {avoid: [kill, oomKill, loseContainer, evict, delete, patch, node, pods, create]}`)
	found, merged := t.TempDir(), t.TempDir()
	podsim(t, 1, "explore", "--target", target, "--runs=60", "--out", found)
	podsim(t, 1, "merge", filepath.Join(found, "summary.json"), "--out", merged)
	for _, folder := range []string{found, merged} {
		contains(t, podsim(t, 1, "run", folder), "finding-", "日本", "0 passed, 2 failed")
	}
}
