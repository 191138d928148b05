package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const podsNeverFail = `apiVersion: podsim/v1
kind: Target
sample:
  apiVersion: v1
  kind: Pod
  metadata: {name: p}
  spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
invariants:
  - {name: never-fails, always: "phase != 'Failed'"}
`

func TestASoaksFindingCanBeKeptAsExpected(t *testing.T) {
	target, out := filepath.Join(t.TempDir(), "target.yaml"), t.TempDir()
	if err := os.WriteFile(target, []byte(podsNeverFail), 0o600); err != nil {
		t.Fatal(err)
	}
	soak := []string{"soak", "--target", target, "--backend=memory", "--duration=20m", "--storm=20s", "--objects=2", "--out", out}
	text := podsim(t, 1, append(soak, "--keep-going")...)
	contains(t, text, `"never-fails" is broken`, "The trace and the logs are in", "round 2:", ": failed", "Found:", "× never-fails")
	saved, _ := filepath.Glob(filepath.Join(out, "*", "scenario.yaml"))
	if len(saved) != 1 || strings.Count(text, "is broken") != 1 {
		t.Fatalf("it saved %v:\n%s", saved, text)
	}
	if err := os.WriteFile(saved[0], []byte(readFile(t, saved[0])+"expectFailure: never-fails\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	contains(t, podsim(t, 0, append(soak, "--expected", out)...), ": passed", "Expected:", "× never-fails", "scenario.yaml")
	contains(t, podsim(t, 2, append(soak, "--expected", "missing.yaml")...), "missing.yaml")
}
