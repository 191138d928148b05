//go:build unix

package kindcluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/podsim/podsim/internal/atexit"
)

// Only scripts are on the PATH, so no Docker is reached.
func TestTheNodesAreRemovedAtExitUnlessThatIsCancelled(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for name, script := range map[string]string{
		"sleep":  "",
		"docker": `case "$*" in "ps "*" label=io.x-k8s.kind.cluster=my cluster") echo a; echo b;; rm*) echo "$4" >>"$PATH/removed";; esac`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{"", "a\nb\na\nb\n"} {
		k, err := atexit.Start(removeNodes, "my cluster")
		if err != nil {
			t.Fatal(err)
		}
		if want == "" {
			k.Cancel()
		} else if err := k.Run(); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(filepath.Join(dir, "removed")); string(got) != want {
			t.Errorf("removed %q, want %q", got, want)
		}
	}
}
