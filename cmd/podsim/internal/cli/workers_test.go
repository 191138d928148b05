package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestWorkersReportAsOneProcessDoes(t *testing.T) {
	folder := t.TempDir()
	for i := range 34 {
		phase := "Running"
		if i == 21 {
			phase = "Failed"
		}
		text := fmt.Sprintf(`{apiVersion: podsim/v1, kind: Scenario, steps: [
  {apply: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: app}]}}},
  {wait: %ds}, {expect: {phase: %s}}]}`, i+1, phase)
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("s%02d.yaml", i)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(flags ...string) string {
		output := podsim(t, 1, append([]string{"run", folder, "--seed=7", "--name=s*"}, flags...)...)
		return regexp.MustCompile(` in [0-9.]+[mµ]?s`).ReplaceAllString(output, "")
	}
	alone := run("--parallel=1")
	if shared := run("--parallel=2"); shared != alone {
		t.Errorf("with workers:\n%s\nwithout:\n%s", shared, alone)
	}
	contains(t, alone, "FAIL s21", "--seed 7", "33 passed, 1 failed")
	contains(t, run("--parallel=2", "--fail-fast"), "21 passed, 1 failed, 12 not run")
}
