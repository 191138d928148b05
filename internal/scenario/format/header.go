package format

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// header is how every document begins.
type header struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func (h header) check(d *yamlfile.Decoder, kind string) {
	for _, field := range [][3]string{{"apiVersion", h.APIVersion, model.APIVersion}, {"kind", h.Kind, kind}} {
		switch name, got, want := field[0], field[1], field[2]; got {
		case want:
		case "":
			d.Fail(yamlfile.Path(name), "the document needs %q", name+": "+want)
		default:
			d.Fail(yamlfile.Path(name), "%s", suggest.Unknown(name, got, []string{want}))
		}
	}
}

// isTargetDocument takes in a misspelt kind, which is then its one mistake rather than a scenario's many.
func isTargetDocument(root *yaml.Node) bool {
	_, near := suggest.Nearest(yamlfile.Text(root, "kind"), []string{"Target"})
	return near && !strings.Contains(yamlfile.Text(root, "apiVersion"), ".")
}

// isScenarioDocument errs towards yes, so that a misspelt header is reported rather than passed over.
func isScenarioDocument(root *yaml.Node) bool {
	apiVersion, kind := yamlfile.Text(root, "apiVersion"), yamlfile.Text(root, "kind")
	return strings.HasPrefix(strings.ToLower(apiVersion), "podsim") || yamlfile.Lookup(root, "steps") != nil ||
		kind == "Scenario" && yamlfile.Lookup(root, "metadata") == nil
}
