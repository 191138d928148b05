package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Exploration checks the target's hints for exploration.
func (c *Checker) Exploration(hints verbs.Exploration) {
	const at yamlfile.Path = "exploration"
	c.Values(at, hints)
	c.Steps(at.To("steps"), hints.Steps)
	for i, code := range hints.ExitCodes {
		verbs.CheckExitCode(c, at.To("exitCodes").At(i), code)
	}
	faults := verbs.FaultNames(c.target.Actions)
	faults[podscripts.Verb] = podscripts.Varieties()
	for i, fault := range hints.Avoid {
		verb, variety, hasVariety := strings.Cut(fault, "/")
		if c.OneOf(at.To("avoid").At(i), "fault", verb, slices.Sorted(maps.Keys(faults))) && hasVariety {
			c.OneOf(at.To("avoid").At(i), suggest.Quote(verb)+" fault", variety, slices.Sorted(slices.Values(faults[verb])))
		}
	}
}
