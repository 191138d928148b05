package mutants_test

import (
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/controller/internal/mutants"
)

// A change to a controller that orphans a mutant shows here, long before make mutants would say so.
func TestEveryMutantStillApplies(t *testing.T) {
	module := os.DirFS("../../..")
	all, err := mutants.Load(module, "")
	if err != nil {
		t.Fatal(err)
	}
	overlay, err := mutants.Overlay(module, all)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range overlay {
		if strings.HasSuffix(name, ".go") {
			if _, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestAnEditMustMatchExactlyOnce(t *testing.T) {
	for source, want := range map[string]string{"y": "occurs 0 times in controller/c/c.go", "x x": "occurs 2 times"} {
		module := fstest.MapFS{
			"controller/c/c.go":                  {Data: []byte(source)},
			"controller/c/testdata/mutants.yaml": {Data: []byte("- {name: m, scenario: s, edits: [{file: c.go, old: x, new: z}]}")},
		}
		all, err := mutants.Load(module, "c/")
		if err == nil {
			_, err = mutants.Overlay(module, all)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
