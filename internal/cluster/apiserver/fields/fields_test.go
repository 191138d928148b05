package fields_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/cluster/apiserver/fields"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/release"
)

// k8s.io/api keeps a sample of each kind with every field set, for its own release and for earlier ones.
func TestWhatIsLeftOfEachKindIsWhatTheReleaseHad(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	samples, compared := filepath.Join(strings.TrimSpace(string(module)), "testdata"), 0
	for _, r := range release.Default.Values() {
		for _, name := range servedSamples() {
			then, err := os.ReadFile(filepath.Join(samples, "v"+r+".0", name))
			if err != nil {
				continue // The kind is not from this module, or the release is not an earlier one.
			}
			now := decode(t, filepath.Join(samples, "HEAD", name))
			fields.DropUnknown(now, release.Release(r))
			// Decoding leaves out the fields that have been removed since.
			want, _, err := scheme.Codecs.UniversalDeserializer().Decode(then, nil, nil)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(pathsOf(t, want), pathsOf(t, now)); diff != "" {
				t.Errorf("%s in %s (-had +left):\n%s", name, r, diff)
			}
			compared++
		}
	}
	if compared < 100 {
		t.Errorf("only %d samples were compared", compared)
	}
}

func servedSamples() (names []string) {
	for _, g := range kinds.Builtin().Groups() {
		for _, v := range g.Versions {
			for _, k := range v.Kinds {
				if k.Refused == "" {
					names = append(names, strings.TrimPrefix(g.Name+".", ".")+v.Version+"."+k.Kind+".json")
				}
				if g.Name == "" && k.Refused == "" {
					names[len(names)-1] = "core." + names[len(names)-1]
				}
			}
		}
	}
	return names
}

func decode(t *testing.T, path string) runtime.Object {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	obj, _, err := scheme.Codecs.UniversalDeserializer().Decode(data, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return obj
}

func pathsOf(t *testing.T, obj runtime.Object) map[string]bool {
	t.Helper()
	var decoded any
	data, err := json.Marshal(obj)
	if err != nil || json.Unmarshal(data, &decoded) != nil {
		t.Fatal("the object is not JSON: ", err)
	}
	paths := map[string]bool{}
	var walk func(string, any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, inner := range value {
				walk(path+"."+key, inner)
			}
		case []any:
			walk(path, value[0])
		default:
			paths[path] = true
		}
	}
	walk("", decoded)
	return paths
}
