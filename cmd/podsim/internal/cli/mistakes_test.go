package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARuleThatCannotBeEvaluatedIsAnErrorAndNoFinding(t *testing.T) {
	stored := filepath.Join(t.TempDir(), "trace.jsonl")
	podsim(t, 0, "run", "testdata/broken.yaml", "--name", "fine", "--trace", stored)
	// The first fails in a run without faults, and the second only after one.
	for _, rule := range []string{"object.metadata.labels.team == 'a'", "phase != 'Failed' || object.metadata.labels.team == 'a'"} {
		target, out := podTarget(t, fmt.Sprintf("invariants: [{name: has-a-team, always: %q}]", rule)), t.TempDir()
		contains(t, podsim(t, 2, "explore", "--target", target, "--runs=100", "--out", out), "has-a-team", "cannot be evaluated")
		if files, _ := os.ReadDir(out); len(files) != 1 || !strings.Contains(readFile(t, out, "summary.json"), `"findings":[]`) {
			t.Errorf("%s left %v", rule, files)
		}
		contains(t, podsim(t, 2, append([]string{"check", stored, "--target", target}, reportFlags(out)...)...), "ERROR", "has-a-team")
		reportsAnError(t, out, "fine", "cannot be evaluated")
	}
}

func TestASecretsValuesReachNoReport(t *testing.T) {
	folder := t.TempDir()
	scenario := writeFile(t, "s.yaml", `{apiVersion: podsim/v1, kind: Scenario, steps: [
  {apply: {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: CANARY}}},
  {patch: {merge: {data: {other: Q0FOQVJZ}}}},
  {expect: {absent: true, within: 1s}},
  {patch: {merge: {data: {later: Q0FOQVJZ}}}}]}`)
	all := podsim(t, 1, append([]string{"run", scenario, "--trace", folder + "/trace.jsonl"}, reportFlags(folder)...)...)
	for _, name := range []string{"trace.jsonl", "junit.xml", "results.json", "index.html", "001-s.html"} {
		all += readFile(t, folder, name)
	}
	for line := range strings.Lines(all) {
		if strings.Contains(line, "CANARY") || strings.Contains(line, "Q0FOQVJZ") {
			t.Error(line)
		}
	}
}
