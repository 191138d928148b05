package kubeletfake_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
)

// Each folder of testdata/cases is one case, and a new folder or recording is a new test.
// testdata/README.md says what goes in one.
const casesDir = "testdata/cases"

// The recordings of a later release are in a folder that ends in its name.
const laterCasesDir = casesDir + "-"

const (
	// overrun is how long a run goes on past the end of its recording, since it may be behind.
	overrun = time.Minute
	// maxSeed bounds the search for a seed that gives a recording.
	maxSeed = 3000
)

// unwrittenEvents are the recorded Events that the fake kubelet is known not to write, by case.
var unwrittenEvents = map[string]string{
	"delete-container-creating-finalizer": `/"absent" not registered`,
}

// recording is what a real kubelet wrote once, with a scenario of the same causes.
type recording struct {
	file     string
	writes   []write
	scenario *scenarios.Scenario
}

// eachCase tests the recordings of each case. The first is the one that events.jsonl goes with.
func eachCase(t *testing.T, test func(t *testing.T, dir string, recordings []recording)) {
	t.Helper()
	entries, err := os.ReadDir(casesDir)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no cases in %s: %v", casesDir, err)
	}
	for _, entry := range entries {
		dir := filepath.Join(casesDir, entry.Name())
		t.Run(entry.Name(), func(t *testing.T) { test(t, dir, loadCase(t, dir)) })
	}
	later, _ := filepath.Glob(filepath.Join(laterCasesDir+"*", "*"))
	for _, dir := range later {
		t.Run(filepath.Base(dir)+"@"+string(releaseOf(dir)), func(t *testing.T) { test(t, dir, loadCase(t, dir)) })
	}
}

func releaseOf(dir string) scenarios.Release {
	if r, later := strings.CutPrefix(filepath.ToSlash(filepath.Dir(dir)), laterCasesDir); later {
		return scenarios.Release(r)
	}
	return ""
}

// loadCase takes the scenario of a later release's case from the default release's, unless it has its own.
func loadCase(t *testing.T, dir string) []recording {
	t.Helper()
	load := func(name string) *scenarios.Scenario {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err != nil {
			path = filepath.Join(casesDir, filepath.Base(dir), name)
		}
		loaded, err := scenarios.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		loaded[0].Kubernetes = releaseOf(dir)
		return loaded[0]
	}
	shared := load("scenario.yaml")
	recordings := []recording{{"trace.jsonl", readRecording(t, filepath.Join(dir, "trace.jsonl")), shared}}
	repeats, _ := filepath.Glob(filepath.Join(dir, "trace-*.jsonl"))
	for _, path := range repeats {
		r := recording{filepath.Base(path), readRecording(t, path), shared}
		own := strings.NewReplacer("trace", "scenario", ".jsonl", ".yaml").Replace(r.file)
		if _, err := os.Stat(filepath.Join(dir, own)); err == nil {
			r.scenario = load(own)
		}
		recordings = append(recordings, r)
	}
	return recordings
}

// played is a run of a case, with the time at which its recording was stopped.
type played struct {
	writes []write
	events []event
	node   []nodeWrite
	end    float64
}

// play runs a scenario. Seed 0 is the default kubelet, and any other lets it vary.
func play(t *testing.T, s scenarios.Scenario, seed uint64) played {
	t.Helper()
	if besideControlPlane.MatchString(s.Name) {
		s = withControlPlaneNode(s)
	}
	s.Vary = seed > 0
	s.Steps = append(slices.Clone(s.Steps), scenarios.Step{Wait: ptr.To(overrun)})
	result := scenarios.Run(t.Context(), &s, scenarios.RunOptions{Seed: &seed})
	if result.Verdict != scenarios.Passed {
		t.Fatalf("%s at step %d: %s", result.Verdict, result.Failure.Step, result.Failure.Summary)
	}
	writes, events, created := recordingOf(t, result.Trace, s.Name)
	return played{writes, events, nodeWritesOf(result.Trace, created), (result.Simulated - overrun - created).Seconds()}
}

func (r recording) differsFrom(run played) string {
	recorded, written := r.writes, run.writes
	if readdressed.MatchString(r.scenario.Name) {
		recorded, written = withoutAddresses(recorded), withoutAddresses(written)
	}
	if slices.ContainsFunc(r.scenario.Pods, func(s kubeletfake.PodScript) bool { return s.Sandbox != nil }) {
		return compareWrites(recorded, written, run.end, whileSandboxFails)
	}
	return compareWrites(recorded, written, run.end, tolerance)
}

// agreeing counts the recordings of the same causes with the same sequence, wherever they were stopped.
func (r recording) agreeing(all []recording) (n int) {
	for _, other := range all {
		common := min(len(r.writes), len(other.writes))
		sameText := func(x, y write) bool { return x.text == y.text }
		if other.scenario == r.scenario && slices.EqualFunc(r.writes[:common], other.writes[:common], sameText) {
			n++
		}
	}
	return n
}

// TestConformance holds the default kubelet to a sequence that no other outnumbers in a case's recordings.
func TestConformance(t *testing.T) {
	eachCase(t, func(t *testing.T, _ string, all []recording) {
		run := play(t, *all[0].scenario, 0)
		most := slices.MaxFunc(all, func(x, y recording) int { return x.agreeing(all) - y.agreeing(all) }).agreeing(all)
		var differences []string
		for _, r := range all {
			if r.scenario == all[0].scenario && r.agreeing(all) == most {
				if r.differsFrom(run) == "" {
					return
				}
				differences = append(differences, r.file+": "+r.differsFrom(run))
			}
		}
		t.Error(strings.Join(differences, "\n"))
	})
}

// TestEveryRecordingHasASeed wants each recording, common or not, from the default kubelet or from one
// that varies. The run that gives the first must have its Events too.
func TestEveryRecordingHasASeed(t *testing.T) {
	eachCase(t, func(t *testing.T, dir string, all []recording) {
		for i, r := range all {
			run := r.reproduce(t)
			if i > 0 {
				continue
			}
			recorded := readLines[event](t, filepath.Join(dir, "events.jsonl"))
			if releaseOf(dir) != "" {
				recorded, run.events = withoutStub(recorded), withoutStub(run.events)
			}
			problems := compareEvents(recorded, run.events, run.end)
			if known, ok := unwrittenEvents[filepath.Base(dir)]; ok {
				if len(problems) != 1 || !strings.Contains(problems[0], known) {
					t.Errorf("want only the known difference, %s; got %q", known, problems)
				}
			} else if len(problems) > 0 {
				t.Error(strings.Join(problems, "\n"))
			}
		}
	})
}

// stubWords come of kind's stub, on which all later releases were recorded. It answers every probe by HTTP, and has a storage limit.
var stubWords = regexp.MustCompile(`(probe failed: ).*|"limits":\{"ephemeral-storage":"4Mi"\},|,"ephemeral-storage":"0"`)

func withoutStub(events []event) []event {
	for i := range events {
		events[i].Message = stubWords.ReplaceAllString(events[i].Message, "$1")
	}
	return events
}

func (r recording) reproduce(t *testing.T) played {
	t.Helper()
	for seed := range uint64(maxSeed) {
		if run := play(t, *r.scenario, seed); r.differsFrom(run) == "" {
			t.Logf("%s: seed %d", r.file, seed)
			return run
		}
	}
	t.Fatalf("no seed below %d gives %s; by default, %s", maxSeed, r.file, r.differsFrom(play(t, *r.scenario, 0)))
	return played{}
}

// TestVaryingKeepsWhatNeverVaries covers the cases with nothing left to a race: no restart, no
// back-off, no startup probe, no process that exits at once, and no two that exit together.
func TestVaryingKeepsWhatNeverVaries(t *testing.T) {
	racy := regexp.MustCompile(`"restartCount": [1-9]|BackOff|ErrImagePull`)
	racyCase := regexp.MustCompile(`startup-probe|instant|four-containers|failing-pull`)
	eachCase(t, func(t *testing.T, dir string, all []recording) {
		r := all[0]
		if racyCase.MatchString(dir) || slices.ContainsFunc(r.writes, func(w write) bool { return racy.MatchString(w.text) }) {
			return
		}
		for seed := uint64(1); seed <= 3; seed++ {
			if difference := r.differsFrom(play(t, *r.scenario, seed)); difference != "" {
				t.Errorf("seed %d: %s", seed, difference)
			}
		}
	})
}

// TestTheComparisonCanFail alters a recording in the ways that a wrong kubelet would.
func TestTheComparisonCanFail(t *testing.T) {
	r := loadCase(t, filepath.Join(casesDir, "exit1-never"))[0]
	run := play(t, *r.scenario, 0)
	last := len(r.writes) - 1
	for name, alter := range map[string]func([]write) []write{
		"a write fewer": func(w []write) []write { return slices.Delete(w, last-1, last) },
		"no last write": func(w []write) []write { return w[:last] },
		"a write more":  func(w []write) []write { return append(w, w[last]) },
		"a later write": func(w []write) []write { w[last].T += 5; return w },
		"another code":  func(w []write) []write { w[last].Status.ContainerStatuses[0].State.Terminated.ExitCode++; return w },
		"a message":     func(w []write) []write { w[last].Status.Conditions[2].Message = "x"; return w },
	} {
		altered := withText(t, alter(readLines[write](t, filepath.Join(casesDir, "exit1-never", r.file))), "default")
		if compareWrites(altered, run.writes, run.end, tolerance) == "" {
			t.Errorf("a recording with %s still matches", name)
		}
	}
}

func TestTheComparisonOfEventsCanFail(t *testing.T) {
	dir := filepath.Join(casesDir, "exit1-always")
	run := play(t, *loadCase(t, dir)[0].scenario, 0)
	isBackOff := func(e event) bool { return e.Reason == "BackOff" }
	for name, alter := range map[string]func([]event) []event{
		"a kind fewer":   func(e []event) []event { return slices.DeleteFunc(e, isBackOff) },
		"another text":   func(e []event) []event { e[slices.IndexFunc(e, isBackOff)].Message = "x"; return e },
		"a higher count": func(e []event) []event { e[slices.IndexFunc(e, isBackOff)].Count += 30; return e },
	} {
		if len(compareEvents(alter(readLines[event](t, filepath.Join(dir, "events.jsonl"))), run.events, run.end)) == 0 {
			t.Errorf("Events with %s still match", name)
		}
	}
}
