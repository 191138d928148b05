package cli_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/podsim/podsim/cmd/podsim/internal/cli"
)

func TestNoCommandReplacesAFileOfTheUsers(t *testing.T) {
	scenario, stored := podScenarios(t, 1, "Running"), filepath.Join(t.TempDir(), "trace.jsonl")
	podsim(t, 0, "run", scenario, "--trace", stored)
	summary := writeFile(t, "log", `{"format":"podsim/v1 exploration","target":"taskrun","runs":1,"coverage":{"runs":1}}`)
	for _, c := range []struct {
		file string
		args []string // the last is followed by the file, or its folder
	}{
		{"a.yaml", []string{"run", scenario, "--junit"}},
		{"a.yaml", []string{"run", scenario, "--json"}},
		{"a.yaml", []string{"run", scenario, "--trace"}},
		{"a.yaml", []string{"run", scenario, "--html"}},
		{"a.yaml", []string{"check", stored, "--target", podTarget(t, ""), "--json"}},
		{"index.html", []string{"run", scenario, "--html"}},
		{"001-s0.html", []string{"run", scenario, "--html"}},
		{"summary.json", []string{"explore", "--target=taskrun", "--runs=1", "--out"}},
		{"summary.json", []string{"merge", summary, "--out"}},
	} {
		file := writeFile(t, c.file, "mine")
		given := file
		if c.file != "a.yaml" {
			given = filepath.Dir(file)
		}
		output := podsim(t, 2, append(c.args, given)...)
		neighbours, _ := os.ReadDir(filepath.Dir(file))
		if readFile(t, file) != "mine" || len(neighbours) != 1 || !strings.Contains(output, file) || strings.Contains(output, " in ") {
			t.Errorf("%q left %v, and said:\n%s", c.args, neighbours, output)
		}
	}
}

func TestAReportReplacesOnlyItsOwnKind(t *testing.T) {
	folder := t.TempDir()
	run := []string{"run", podScenarios(t, 1, "Running")}
	contains(t, podsim(t, 2, append(run, "--html", folder, "--json", folder+"/index.html")...), "cannot be both")
	for range 2 {
		podsim(t, 0, slices.Concat(run, reportFlags(folder), []string{"--trace", folder + "/trace"})...)
	}
	contains(t, podsim(t, 2, append(run, "--junit", folder+"/trace")...), "is not a JUnit report")
}

type failingOutput struct{ err error }

func (f failingOutput) Write([]byte) (int, error) { return 0, f.err }

func TestAFailedWriteToStandardOutputExitsWith2(t *testing.T) {
	for _, command := range []string{
		"", "--help", "help run", "run --help", "--version", "version", "schema", "completion zsh", "__complete run --target w",
		"lint testdata", "run --list", "run testdata --name fine", "run testdata",
		"job --target taskrun --image i", "explore --target taskrun --runs 4",
	} {
		var said bytes.Buffer
		status := cli.Run(t.Context(), strings.Fields("podsim "+command), failingOutput{syscall.ENOSPC}, &said)
		if status != 2 || !strings.Contains(said.String(), syscall.ENOSPC.Error()) {
			t.Errorf("%q exited with %d: %s", command, status, &said)
		}
	}
}

func TestARunEndsWhenNobodyReadsItsOutput(t *testing.T) {
	folder := t.TempDir()
	args := append([]string{"podsim", "run", podScenarios(t, 300, "Running")}, reportFlags(folder)...)
	if status := cli.Run(t.Context(), args, failingOutput{syscall.EPIPE}, io.Discard); status != 2 {
		t.Errorf("the status is %d", status)
	}
	reportsAnError(t, folder, "s299", "not run")
}

func TestResultsAreNotKept(t *testing.T) {
	const count, mostBytesEach = 60, 20 << 10 // a result holds about a megabyte
	for status, phase := range []string{"Running", "Failed"} {
		var heap []int64
		output := &watchedOutput{before: func() {
			var stats runtime.MemStats
			if n := len(heap); n == 0 || n >= count {
				runtime.GC()
				runtime.GC() // the first only ages what pools hold
				runtime.ReadMemStats(&stats)
			}
			heap = append(heap, int64(stats.HeapAlloc))
		}}
		args := append([]string{"podsim", "run", podScenarios(t, count, phase), "--parallel=4"}, reportFlags(t.TempDir())...)
		if got := cli.Run(t.Context(), args, output, output); got != status {
			t.Fatalf("the status is %d:\n%s", got, output)
		}
		if each := (heap[count] - heap[0]) / count; each > mostBytesEach {
			t.Errorf("%s: each scenario leaves %d bytes behind", phase, each)
		}
	}
}
