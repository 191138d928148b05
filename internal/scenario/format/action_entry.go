package format

import (
	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// actionEntry is a list of steps, or a mapping that also says which subjects they are for.
type actionEntry struct {
	When  string       `json:"when,omitempty"`
	Steps []verbs.Step `json:"steps"`
}

func (a *actionEntry) decode(d *document, n *yaml.Node, at yamlfile.Path) {
	if n.Kind != yaml.MappingNode || yamlfile.Lookup(n, "when") == nil && yamlfile.Lookup(n, "steps") == nil {
		d.Decode(n, at, &a.Steps)
		return
	}
	for _, pair := range d.Pairs(n, at) {
		if pair.Key == "steps" {
			pair.Path = at // where the checks look for a step's line, in either form
		}
		d.Struct([]yamlfile.Pair{pair}, a)
		if pair.Key == "when" && a.When == "" && !d.Failed(pair.Path) {
			d.Fail(pair.Path, `"when" is empty, and so limits nothing`)
		}
	}
}
