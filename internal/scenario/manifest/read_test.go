package manifest_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/podsim/podsim/internal/scenario/manifest"
)

func TestWhatAPathStandsFor(t *testing.T) {
	object := func(name string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}")}
	}
	files := fstest.MapFS{
		"p [1]/a.yaml": object("a"), "p [1]/b.yml": object("b"), "p [1]/.c.yaml": object("c"), "p [1]/d/e.yaml": object("e"),
		"p [1]/README.md": {Data: []byte("# Text: [")},
		"k/kustomization.yaml": {Data: []byte(
			"patches: [{path: patches/a.yaml}]\npatchesStrategicMerge: [./b.yaml]\nconfigMapGenerator: [{files: [x=settings.yaml]}]")},
		"k/bases/base.yaml": object("base"), "k/patches/a.yaml": object("patch"), "k/b.yaml": object("patch"),
		"k/settings.yaml":       {Data: []byte("port: 1")},
		"k/patches/unused.yaml": {Data: []byte("{kind: CustomResourceDefinition, metadata: {name: x}, spec: {conversion: {}}}")},
		"k/patches/ops.yaml":    {Data: []byte("[{op: remove, path: /a}]")},
	}
	for path, want := range map[string]string{
		"p [1]/*.yaml":     "a",
		"p [1]/*":          "a b e",
		"*/d/?.yaml":       "e",
		"p [1]/*.json":     "p [1]/*.json: no folder, YAML file or JSON file matches",
		"p [1]/[a.yaml":    "p [1]/[a.yaml: the pattern is malformed",
		"**/a.yaml":        "**/a.yaml: ** is not supported; name a folder, which is read with all that is below it",
		"k":                "base",
		"k/*/*.yaml":       "base",
		"k/patches/a.yaml": "patch",
	} {
		objects, err := manifest.Read(files, []string{path})
		var got []string
		for _, o := range objects {
			got = append(got, o.GetName())
		}
		if err != nil {
			got = append(got, fmt.Sprint(err))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, not %q", path, got, want)
		}
	}
}
