package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// reads holds what a predicate or the rules read against the schema of a kind.
func (c *Checker) reads(kind schema.GroupKind, all []reads.Read) {
	reported := map[string]bool{}
	var wrong yamlfile.Path
	for _, r := range all {
		if r.InMatch && wrong != "" && strings.HasPrefix(string(r.At), string(wrong)+".") {
			continue
		}
		if cause := c.read(kind, r); cause != "" && !reported[cause] {
			c.Fail(r.At, "%s", cause)
			wrong, reported[cause] = r.At, true
		}
	}
}

// read returns what is wrong with a read, or "".
func (c *Checker) read(kind schema.GroupKind, r reads.Read) (cause string) {
	switch r.Root {
	case expression.Phase:
		return c.phase(kind, r.Value)
	case expression.Owned:
		return c.ownedRead(r)
	case expression.Pod:
		kind = schema.GroupKind{Kind: "Pod"}
	case expression.Object:
	}
	place, err := c.Names.Shapes.Follow(kind, r.Path)
	if err != nil {
		return err.Error()
	}
	given := shape.TypeOf(r.Value)
	if place.Shape == nil || given == "" {
		return ""
	}
	text, _ := r.Value.(string)
	switch {
	case r.InMatch && place.Type == shape.Text && (given == shape.Number || given == shape.Boolean):
		if c.Respelt != nil && c.Respelt(r.At) {
			return fmt.Sprintf("%s is text, which YAML changes here; put quotes round it", r.Path)
		}
	case given != place.Type:
		return fmt.Sprintf("%s of a %s is %s, and never %s", r.Path, kind.Kind, place.Type, given)
	case text != "" && place.Values() != nil && !slices.Contains(place.Values(), text):
		return suggest.Unknown(r.Path.String(), text, place.Values())
	}
	return ""
}

// phase returns what is wrong with reading a kind's phase, and comparing it with a value unless that is nil.
func (c *Checker) phase(kind schema.GroupKind, value any) (cause string) {
	var rules properties.Rules
	if c.target != nil && kind.Kind == c.target.kind().Kind {
		rules = c.target.Rules
	}
	known, err := reads.Phases(kind, rules, c.Names.Shapes)
	if err != nil {
		return fmt.Sprintf(`%v, and so no phase; a target says where its subject's is with "phase"`, err)
	}
	if phase, _ := value.(string); phase != "" && known != nil && !slices.Contains(known, phase) {
		return suggest.Unknown("phase", phase, known)
	}
	return ""
}

// listIndex matches an index, or the "-" that stands for the end of a list.
var listIndex = regexp.MustCompile(`^(?:0|[1-9][0-9]*|-)$`)

// Field checks the keys and indexes of a path against the schema of a kind, which a selector may give a group.
func (c *Checker) Field(at yamlfile.Path, kind string, s *verbs.Selector, parts []string) {
	var path fieldpath.Path
	var place shape.Place
	for _, part := range parts {
		switch isList := place.Shape != nil && place.Type == shape.List; {
		case !isList:
			path = path.Key(part)
		case listIndex.MatchString(part):
			path = path.Each()
		default:
			c.Fail(at, "%s is a list, so an index from 0 comes next, not %s", path, suggest.Quote(part))
			return
		}
		var err error
		if place, err = c.Names.Shapes.Follow(c.groupKind(kind, s), path); err != nil {
			c.Fail(at, "%v", err)
			return
		}
	}
}
