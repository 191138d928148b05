package scenarios_test

import (
	"strings"
	"testing"

	"github.com/podsim/podsim/scenarios"
)

// FuzzScenario checks that any text gives errors that name a file, or a scenario that survives being written out.
func FuzzScenario(f *testing.F) {
	f.Add(readText(f, everyVerb))
	f.Add(readText(f, "testdata/v1/pods.yaml"))
	f.Add(scenarioHead + "name: \"a: #b\"\nsteps: [{apply: [{apiVersion: v1, kind: A, metadata: {name: 'no'}, x: [1e3, ~, '', é]}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		loader := scenarios.Loader{FS: formatFiles(t, "s.yaml", text)}
		if _, _, err := loader.Lint("s.yaml"); err != nil {
			if !strings.Contains(err.Error(), ".yaml:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		loaded, _ := loader.Load("s.yaml") // a Target file has none
		for _, s := range loaded {
			written, err := s.YAML()
			if err != nil {
				t.Fatal(err)
			}
			if diff := scenarioDiff(s, mustLoadText(t, string(written))); diff != "" {
				t.Fatalf("%s\nwritten as:\n%s", diff, written)
			}
		}
	})
}

// FuzzTarget checks that any text gives errors that name a file, or a target that is valid.
func FuzzTarget(f *testing.F) {
	f.Add(readText(f, "testdata/format/target.yaml"))
	f.Add(readText(f, "testdata/v1/target.yaml"))
	f.Fuzz(func(t *testing.T, text string) {
		target, err := scenarios.Loader{FS: formatFiles(t, "t.yaml", text)}.Target("t.yaml")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "t.yaml:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if err := target.Validate(); err != nil {
			t.Fatalf("it loads, and yet: %v", err)
		}
	})
}
