package programtests

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/scenario/runner"
	"github.com/podsim/podsim/scenarios"
)

// reach returns the code that the steps reach, even if one fails.
func reach(t *testing.T, scenario *scenarios.Scenario) (ids []uint32, result *scenarios.Result) {
	t.Helper()
	steps := scenario.Steps
	scenario.Steps = nil
	result = runner.RunInteractive(t.Context(), scenario, runner.Options{}, func(ctx context.Context, s *runner.Session) error {
		defer func() { ids = s.CodeReached() }()
		for _, step := range steps {
			if err := s.Play(ctx, step); err != nil {
				return err
			}
		}
		return nil
	})
	return ids, result
}

func without(ids, others []uint32) []uint32 {
	return slices.DeleteFunc(slices.Clone(ids), func(id uint32) bool { return slices.Contains(others, id) })
}

func TestCodeReachedReplaysAndLeavesNoMark(t *testing.T) {
	folder := t.TempDir()
	processes := "[{name: probe, go: PROGRAMS/probe, args: [chance], env: {GOCOVERDIR: " + folder + "}}]"
	steps := order("chance") + "controller: restart\nwait: 5s"
	first, firstResult := reach(t, load(t, processes, steps))
	second, secondResult := reach(t, load(t, processes, steps))
	if len(first) == 0 || !slices.IsSorted(first) || !slices.Equal(first, second) {
		t.Errorf("one seed reached %v and %v", first, second)
	}
	unasked := mustPass(t, run(t, processes, steps))
	if !bytes.Equal(stored(t, firstResult), stored(t, unasked)) || !bytes.Equal(stored(t, secondResult), stored(t, unasked)) {
		t.Error("the traces differ")
	}
	if files, _ := os.ReadDir(folder); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
	if log := logOf(run(t, oneProbe, steps)); strings.Contains(strings.ToLower(log), "cover") {
		t.Error(log)
	}
}

func TestCodeThatOnlyAFaultReachesIsNew(t *testing.T) {
	const steps = "create: {data: {do: print x}}\nwait: 5s"
	plain, _ := reach(t, load(t, oneProbe, steps))
	faulted, result := reach(t, load(t, oneProbe, "api: {verb: patch, resource: configmaps}\n"+steps))
	mustContain(t, logOf(result), "patch: ")
	// One block returns the error and one logs it. Only the other run returns nil, and then passes over its own answer.
	if gained, lost := without(faulted, plain), without(plain, faulted); len(gained) != 2 || len(lost) != 2 {
		t.Errorf("the fault gained %v and lost %v", gained, lost)
	}
}

func TestCodeReachedCountsEveryStartHoweverItEnds(t *testing.T) {
	idle, _ := reach(t, load(t, oneProbe, "wait: 5s"))
	// No later start is given the order again.
	for deed, ending := range map[string]string{"now": "crash", "identity": "stop", "print x": "restart"} {
		running, _ := reach(t, load(t, oneProbe, order(deed)))
		ended, _ := reach(t, load(t, oneProbe, order(deed)+"controller: "+ending+"\nwait: 5s"))
		if len(without(running, idle)) == 0 || len(without(running, ended)) > 0 {
			t.Errorf("%s: it reached %v, and after a %s %v", deed, running, ending, ended)
		}
	}
	for _, deed := range []string{"exit 0s", "panic"} {
		if died, result := reach(t, load(t, oneProbe, order(deed))); result.Verdict != scenarios.Failed || len(without(died, idle)) == 0 {
			t.Errorf("%s: the run %s and reached %v", deed, result.Verdict, died)
		}
	}
}

func TestOnlyOwnBlocksCountAndKeepTheirIDsThroughEdits(t *testing.T) {
	goCache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	build := func(edit string) []uint32 {
		folder := t.TempDir()
		for name, text := range map[string]string{
			"go.mod":       "module example.com/own\ngo 1.26\nrequire example.com/other v0.0.0\nreplace example.com/other => ./other",
			"other/go.mod": "module example.com/other\ngo 1.26",
			"other/f.go":   "package other\nfunc F() { print() }",
			"part/f.go":    "package part\n" + edit + "func init() { print() }\nfunc F(b bool) { if b { print() } }",
			"main.go": `package main; import ("time"; "example.com/other"; "example.com/own/part")` + "\n" + edit +
				"func main() { other.F(); part.F(false); generated(); time.Sleep(time.Hour) }",
			"zz_generated.deepcopy.go": "package main\nfunc generated() { print() }",
		} {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700) // Writing fails then.
			writeFile(t, filepath.Join(folder, name), text+"\n")
		}
		ids, _ := reach(t, load(t, "[{name: own, go: "+folder+"}]", "wait: 1s"))
		return ids
	}
	before := build("")
	t.Setenv("GOFLAGS", "-covermode=atomic -coverpkg=example.com/...")
	// A large variable of an odd size comes just before the counters.
	after := build("var odd [1<<26 + 1]byte\nfunc Added() { print() }\nvar _ = len(append(odd[:0], 1))\n")
	if len(before) != 3 || !slices.Equal(before, after) {
		t.Errorf("got %v and then %v, want the same for main, init and the start of F", before, after)
	}
}

func TestNoCodeIsReachedWithoutAProgram(t *testing.T) {
	scenario := load(t, oneProbe, "wait: 1s")
	scenario.Target = nil
	if ids, result := reach(t, scenario); ids != nil || result.Verdict != scenarios.Passed {
		t.Errorf("the run %s and reached %v", result.Verdict, ids)
	}
}
