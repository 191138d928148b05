package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/internal/shape"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

var podKind = schema.GroupKind{Kind: "Pod"}

// groupKind adds the group to the kind that a selector picks, if the selector or the sample tells it.
func (c *checker) groupKind(kind string, s *Selector) schema.GroupKind {
	switch {
	case s != nil && strings.Contains(s.Kind, "."):
		return schema.ParseGroupKind(s.Kind)
	case s == nil && kind == c.target.Kind().Kind:
		return c.target.Kind()
	}
	return schema.GroupKind{Kind: kind}
}

// reads holds what a predicate or the rules read against the schema of a kind.
func (c *checker) reads(kind schema.GroupKind, reads []read) {
	reported := map[string]bool{}
	var wrong yamlfile.Path
	for _, r := range reads {
		if r.inMatch && wrong != "" && strings.HasPrefix(string(r.at), string(wrong)+".") {
			continue
		}
		if cause := c.read(kind, r); cause != "" && !reported[cause] {
			c.fail(r.at, "%s", cause)
			wrong, reported[cause] = r.at, true
		}
	}
}

// read returns what is wrong with a read, or "".
func (c *checker) read(kind schema.GroupKind, r read) (cause string) {
	switch r.Root {
	case expression.Phase:
		return c.phase(kind, r.Value)
	case expression.Pod:
		kind = podKind
	case expression.Object:
	}
	place, err := c.names.shapes.Follow(kind, r.Path)
	if err != nil {
		return err.Error()
	}
	given := shape.TypeOf(r.Value)
	if place.Shape == nil || given == "" {
		return ""
	}
	text, _ := r.Value.(string)
	switch {
	case r.inMatch && place.Type == shape.Text && (given == shape.Number || given == shape.Boolean):
		if c.respelt != nil && c.respelt(r.at) {
			return fmt.Sprintf("%s is text, which YAML changes here; put quotes round it", r.Path)
		}
	case given != place.Type:
		return fmt.Sprintf("%s of a %s is %s, and never %s", r.Path, kind.Kind, place.Type, given)
	case text != "" && place.Values() != nil && !slices.Contains(place.Values(), text):
		return spell.Unknown(r.Path.String(), text, place.Values())
	}
	return ""
}

// phase returns what is wrong with reading a kind's phase, and comparing it with a value unless that is nil.
func (c *checker) phase(kind schema.GroupKind, value any) (cause string) {
	known, err := c.target.phasesOf(kind, c.names.shapes)
	if err != nil {
		return fmt.Sprintf(`%v, and so no phase; a target says where its subject's is with "phase"`, err)
	}
	if phase, _ := value.(string); phase != "" && known != nil && !slices.Contains(known, phase) {
		return spell.Unknown("phase", phase, known)
	}
	return ""
}

// phasesOf returns all the phases of a kind, or nil if they are not known. It fails if the kind has no phase. t may be nil.
func (t *Target) phasesOf(kind schema.GroupKind, shapes *shape.Catalog) ([]string, error) {
	var rules properties.Rules
	if t != nil && kind.Kind == t.Kind().Kind {
		rules = t.Rules
	}
	var known []string
	if rules.Phase == nil {
		place, err := shapes.Follow(kind, statusPhase)
		if err != nil {
			return nil, fmt.Errorf("a %s has no status.phase", kind.Kind)
		}
		known = place.Values()
	} else if field := expression.ReadingOf(rules.Phase.Source()).Result; field != nil && field.Root == expression.Object {
		place, _ := shapes.Follow(kind, field.Path) // a wrong path is reported where it is written
		known = place.Values()
	}
	if rules.Transitions == nil {
		return known, nil
	}
	return slices.DeleteFunc(rules.Phases(), func(phase string) bool { return known != nil && !slices.Contains(known, phase) }), nil
}

// phaseResult refuses a target's phase that is a whole mapping or list.
func (c *checker) phaseResult(source string) {
	field := expression.ReadingOf(source).Result
	if field == nil || field.Root != expression.Object {
		return
	}
	place, _ := c.names.shapes.Follow(c.target.Kind(), field.Path) // a wrong path is reported as a read
	if place.Shape != nil && (place.Type == shape.Mapping || place.Type == shape.List) {
		c.fail("phase", "CEL %q gives %s, and a phase is text", source, place.Type)
	}
}

func (c *checker) sticky(at yamlfile.Path, sticky properties.Sticky) {
	if _, err := fieldpath.Parse(sticky.Field); sticky.Field != "" && err != nil {
		c.fail(at.To("field"), "%v", err)
	}
	if kind, status, joined := strings.Cut(sticky.Condition, "="); joined {
		c.fail(at.To("condition"), `"condition" takes a type; write {condition: %.80s, status: %.80s}`, kind, status)
	}
	if sticky.Status != "" {
		c.need(sticky.Condition != "", at.To("status"), `"status" needs a "condition"`)
		c.oneOf(at.To("status"), "condition status", string(sticky.Status), conditionStatuses)
	}
}
