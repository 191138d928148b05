package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/sim"
)

// record plays one case on the fake kubelet, which stands in here for a real one.
func record(t *testing.T, dir, out string) (map[outcome]int, string) {
	t.Helper()
	var report strings.Builder
	counts, err := recordAll(t.Context(), sim.Memory(), []string{dir}, out, 1, &report)
	if err != nil {
		t.Fatal(err)
	}
	return counts, report.String()
}

func TestOnlyAChangeInBehaviourShows(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "exit1-never")
	if err := os.CopyFS(dir, os.DirFS("../../../kubeletfake/testdata/cases/exit1-never")); err != nil {
		t.Fatal(err)
	}
	// The first run replaces the recording, which the second has to read.
	if counts, report := record(t, dir, filepath.Dir(dir)); counts[same] != 1 {
		t.Fatalf("unchanged:\n%s", report)
	}
	scenario := filepath.Join(dir, "scenario.yaml")
	text, err := os.ReadFile(scenario)
	if err != nil {
		t.Fatal(err)
	}
	for changed, want := range map[string]string{"after: 2s, exit: 7": "exit-7/Error", "after: 1h, exit: 1": "\n-Failed "} {
		if err := os.WriteFile(scenario, []byte(strings.Replace(string(text), "after: 2s, exit: 1", changed, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if counts, report := record(t, dir, t.TempDir()); counts[differs] != 1 || !strings.Contains(report, want) {
			t.Errorf("with %s:\n%s", changed, report)
		}
	}
}
