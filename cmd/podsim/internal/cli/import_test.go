package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportWritesAScenarioThatRuns(t *testing.T) {
	const pod = "../incident/testdata/oom-loop.yaml"
	out := filepath.Join(t.TempDir(), "new", "incident.yaml")
	contains(t, podsim(t, 0, "import", pod, "--out", out), "1 of 1 pod reproduced in full", "run "+out)
	contains(t, podsim(t, 0, "run", out), "checkout-7d9c6b5f48-x2lqp", "1 passed")
	contains(t, podsim(t, 2, "import", pod, "--out", out), "it is there already")
	contains(t, podsim(t, 2, "import", out), out, "it holds no pod")

	stdin, err := os.Open(pod)
	if err != nil {
		t.Fatal(err)
	}
	defer func(usual *os.File) { os.Stdin = usual }(os.Stdin)
	defer stdin.Close()
	os.Stdin = stdin
	if printed := podsim(t, 0, "import"); !strings.HasPrefix(printed, readFile(t, out)) {
		t.Errorf("standard input gave another scenario:\n%s", printed)
	}
}
