package format

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/inputfs"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

type scenarioFile struct {
	header
	model.Scenario
}

// decodeScenario returns nil for a document that is no mapping. lines has those of the file's scenarios so far, by name.
func decodeScenario(d *document, root *yaml.Node, lines map[string]int) *model.Scenario {
	var parsed scenarioFile
	if d.Decode(root, "", &parsed); root.Kind != yaml.MappingNode {
		return nil
	}
	parsed.check(&d.Decoder.Decoder, "Scenario")
	s := &parsed.Scenario
	s.Pos = verbs.Pos{File: d.File, Line: d.Line("")}
	for i := range s.Pods {
		s.PodsPos = append(s.PodsPos, verbs.Pos{File: d.File, Line: d.Line(yamlfile.Path("pods").At(i))})
	}
	if s.Name == "" {
		if s.Name = inputfs.Stem(d.File); len(lines) > 0 {
			s.Name += fmt.Sprintf("-%d", len(lines)+1)
		}
	}
	if first, taken := lines[s.Name]; taken {
		d.Fail("name", "the scenario on line %d is named %s too", first, suggest.Quote(s.Name))
	}
	lines[s.Name] = s.Pos.Line
	return s
}
