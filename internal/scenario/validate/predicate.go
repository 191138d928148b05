package validate

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"

	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

var (
	conditionStatuses = []string{"True", "False", "Unknown"}
	// validCEL spares each run of a scenario from compiling its expressions again.
	validCEL = lru.New(4096)
)

// Predicate checks a predicate against the schema of its object, and returns that object's kind.
func (c *Checker) Predicate(at yamlfile.Path, p *verbs.Predicate) string {
	kind := c.Object(at, p.Object)
	if p.Absent && (p.Phase != "" || p.Phases != nil || p.Conditions != nil || p.Match != nil || p.CEL != "") {
		c.Fail(at.To("absent"), `"absent" stands alone; check the object's last version in a step of its own`)
	}
	if read := reads.OfPredicate(at, p); len(read) > maxReads {
		c.Fail(at, "the %d values that it compares are over the limit of %d", len(read), maxReads)
	} else {
		c.reads(c.groupKind(kind, p.Object), read)
	}
	if last := len(p.Phases) - 1; last >= 0 {
		c.Conflict(p.Phase != "" && p.Phase != p.Phases[last], at, "phase", "phases")
		if len(slices.Compact(slices.Clone(p.Phases))) <= last {
			c.Fail(at.To("phases"), `"phases" has repeats folded, so no phase can follow itself`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Conditions)) {
		c.OneOf(at.To("conditions").To(name), "condition status", string(p.Conditions[name]), conditionStatuses)
	}
	if _, valid := validCEL.Get(p.CEL); p.CEL != "" && !valid {
		if _, err := properties.Compile(p.CEL); err != nil {
			c.Fail(at.To("cel"), "%v", err)
		} else {
			validCEL.Add(p.CEL, nil)
		}
	}
	return kind
}

// groupKind adds the group to the kind that a selector picks, if the selector or the sample tells it.
func (c *Checker) groupKind(kind string, s *verbs.Selector) schema.GroupKind {
	switch {
	case s != nil && strings.Contains(s.Kind, "."):
		return schema.ParseGroupKind(s.Kind)
	case s == nil && kind == c.target.kind().Kind:
		return c.target.kind()
	}
	return schema.GroupKind{Kind: kind}
}
