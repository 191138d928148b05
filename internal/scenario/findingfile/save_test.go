package findingfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podsim/podsim/internal/scenario/findingfile"
	"github.com/podsim/podsim/scenarios"
)

func TestEveryFindingGetsAFileOfItsOwnThatAFolderRunTakes(t *testing.T) {
	folder, seen := t.TempDir(), map[string]bool{}
	names := []string{
		"日本", "норестарт", "", "!", "?", ".hidden", "..", "../outside", "a b", "a/b", "Case", "case", "NUL",
		strings.Repeat("𠀀", 300), strings.Repeat("x", 300) + "1", strings.Repeat("x", 300) + "2",
	}
	for i, name := range names {
		file := fmt.Appendf(nil, "{apiVersion: podsim/v1, kind: Scenario, steps: [{wait: %ds}]}", i+1)
		path, err := findingfile.Save(folder, name, file)
		if err != nil || filepath.Dir(path) != folder || seen[strings.ToLower(path)] {
			t.Errorf("%q went to %s: %v", name, path, err)
		}
		seen[strings.ToLower(path)] = true
	}
	if loaded, err := scenarios.Load(folder); len(loaded) != len(names) || !seen[strings.ToLower(filepath.Join(folder, "日本.yaml"))] {
		t.Errorf("%d scenarios are in %v: %v", len(loaded), seen, err)
	}
}

func TestSavingWritesThroughNoLink(t *testing.T) {
	folder, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "not-yet")
	if err := os.Symlink(elsewhere, filepath.Join(folder, "found.yaml")); err != nil {
		t.Fatal(err)
	}
	if path, err := findingfile.Save(folder, "found", []byte("text")); err != nil || filepath.Base(path) != "found-2.yaml" {
		t.Errorf("it went to %s: %v", path, err)
	}
}
