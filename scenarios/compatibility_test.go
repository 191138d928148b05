package scenarios_test

import (
	"testing"

	"github.com/podsim/podsim/internal/onepod"
	"github.com/podsim/podsim/scenarios"
)

func TestStoredV1FilesStillPass(t *testing.T) {
	loader := scenarios.Loader{Targets: map[string]*scenarios.Target{"task": onepod.Target(onepod.Flaws{})}}
	if _, _, err := loader.Lint("testdata/v1"); err != nil {
		t.Fatal(err)
	}
	loaded, err := loader.Load("testdata/v1")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range loaded {
		if result := scenarios.Run(t.Context(), s, scenarios.RunOptions{}); result.Verdict != scenarios.Passed {
			t.Error(result.Report(""))
		}
	}
}
