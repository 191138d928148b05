package explorer

import (
	"cmp"
	"testing/fstest"

	"github.com/podsim/podsim/scenarios"
)

// encode returns a generated scenario as a job has it.
func encode(s *scenarios.Scenario) string {
	bare := *s
	bare.Name, bare.TargetName = "", ""
	file, _ := bare.YAML() // a generated scenario always encodes
	return string(file)
}

func (s *setting) decode(text string, defaultSeed uint64) (*scenarios.Scenario, error) {
	const file = "generated.yaml"
	loaded, err := scenarios.Loader{Default: s.target, FS: fstest.MapFS{file: {Data: []byte(text)}}}.Load(file)
	if err != nil {
		return nil, err
	}
	scenario := loaded[0]
	scenario.TargetName, scenario.Seed = s.options.TargetName, cmp.Or(scenario.Seed, new(max(1, defaultSeed)))
	scenario.Pos, scenario.PodsPos = scenarios.Pos{}, nil
	for i := range scenario.Steps {
		scenario.Steps[i].Pos = scenarios.Pos{}
	}
	return scenario, nil
}
