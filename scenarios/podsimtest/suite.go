package podsimtest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"al.essio.dev/pkg/shellescape"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/scenarios/internal/evidence"
	"github.com/podsim/podsim/scenarios/internal/testname"
	"github.com/podsim/podsim/sim"
)

// T is what a [*testing.T] and Ginkgo's GinkgoT() have in common.
type T interface {
	explore.T
	Skipf(format string, args ...any)
}

// A Suite is a controller, and where to test it.
type Suite struct {
	// Target is the target of every scenario that has none of its own.
	Target *Target
	// Backend defaults to memory and a virtual clock. See [Envtest].
	Backend sim.Backend
}

// RunFiles runs each scenario in the files and folders as a subtest. It fails if all are skipped.
func (s Suite) RunFiles(t *testing.T, paths ...string) {
	t.Helper()
	loaded, err := scenarios.Loader{Default: s.Target}.Load(paths...)
	if err != nil {
		t.Fatalf("\n%v", err)
	}
	skipped := 0
	for _, scenario := range loaded {
		t.Run(scenario.Name, func(t *testing.T) {
			t.Helper()
			defer func() {
				if t.Skipped() {
					skipped++
				}
			}()
			s.Run(t, scenario)
		})
	}
	if skipped == len(loaded) {
		t.Errorf("nothing was judged: every scenario in %s was skipped", strings.Join(paths, ", "))
	}
}

// MustLoad reads scenarios where there is no test to fail yet, as when Ginkgo
// builds its tree of specs. It panics on bad input.
func (s Suite) MustLoad(paths ...string) []*scenarios.Scenario {
	loaded, err := scenarios.Loader{Default: s.Target}.Load(paths...)
	if err != nil {
		panic(err)
	}
	return loaded
}

// Parse reads one scenario from YAML that leaves out apiVersion and kind. It may be indented with tabs.
func (s Suite) Parse(t T, text string) *scenarios.Scenario {
	t.Helper()
	text = marginTabs.ReplaceAllStringFunc(text, func(tabs string) string { return strings.Repeat("  ", len(tabs)) })
	margin := firstMargin.FindStringSubmatch(text)[1]
	// The header goes last, so that errors count lines as the caller does.
	text += fmt.Sprintf("\n%[1]sapiVersion: %[2]s\n%[1]skind: Scenario\n", margin, scenarios.APIVersion)
	const file = "inline.yaml"
	loaded, err := scenarios.Loader{Default: s.Target, FS: fstest.MapFS{file: {Data: []byte(text)}}}.Load(file)
	if err != nil {
		t.Fatalf("\n%v", err)
	}
	return loaded[0]
}

var (
	marginTabs  = regexp.MustCompile(`(?m)^\t+`)
	firstMargin = regexp.MustCompile(`^(?: *\r?\n)*( *)`)
)

// Run plays a scenario. It fails the test unless the scenario passes, and skips
// the test if the backend cannot realise it.
func (s Suite) Run(t T, scenario *scenarios.Scenario) *scenarios.Result {
	t.Helper()
	result := s.Try(t, scenario)
	switch result.Verdict {
	case scenarios.Skipped:
		t.Skipf("%s", result.Failure.Summary)
	case scenarios.Failed, scenarios.Errored:
		fail(t, result, replayCommand(t, result.Trace.Header.Seed))
	case scenarios.Passed:
		for _, note := range result.Unserved {
			t.Logf("note: %s", note)
		}
	}
	return result
}

// Try plays a scenario and leaves the verdict to the caller.
func (s Suite) Try(t T, scenario *scenarios.Scenario) *scenarios.Result {
	t.Helper()
	own := *scenario
	if own.Target == nil {
		own.Target = s.Target
	}
	if own.Name == "" {
		own.Name = t.Name()
	}
	return scenarios.Run(t.Context(), &own, scenarios.RunOptions{Backend: s.Backend, Seed: seed(t)})
}

// MustSample reads a manifest with one object, such as a kubebuilder project has
// in config/samples, for a target's Sample. It panics on bad input.
func MustSample(path string) Fields {
	objects, err := scenarios.Loader{}.Manifests(path)
	if err != nil {
		panic(err)
	}
	if len(objects) != 1 {
		panic(fmt.Sprintf("%s: a sample is one object, and there are %d", path, len(objects)))
	}
	objects[0].SetNamespace("") // each scenario has its own
	return objects[0].Object
}

func seed(t T) *uint64 {
	t.Helper()
	text := os.Getenv("PODSIM_SEED")
	if text == "" {
		return nil
	}
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		t.Fatalf("PODSIM_SEED takes a whole number from 0, not %q", text)
	}
	return &number
}

func fail(t T, result *scenarios.Result, replay string) {
	t.Helper()
	evidence.Keep(t, t.Name(), result, replay)
	t.Fatalf("\n%s", result.Report(replay))
}

// replayCommand returns the command that runs this test alone, from any folder.
func replayCommand(t T, seed uint64) string {
	filter := testname.Filter(t.Name(), "")
	folder, _ := filepath.Abs(".") // if there is no working folder, nothing can replay it
	return fmt.Sprintf("PODSIM_SEED=%d %s", seed, shellescape.QuoteCommand(append([]string{"go", "test", "-C", folder}, filter...)))
}
