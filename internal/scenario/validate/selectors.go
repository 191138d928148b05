package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// Object checks the object of the step at a path, and returns its kind.
func (c *Checker) Object(at yamlfile.Path, s *verbs.Selector) string {
	if s == nil {
		c.Need(c.subject != "", at.To("object"), `the step needs an "object", as no "create" or "apply" gives the scenario a subject`)
		return c.subject
	}
	c.Need(s.Kind != "" || s.Bound != "", at.To("object.kind"), `the selector needs a "kind"`)
	return c.selector(at.To("object"), s)
}

// Pod checks a selector that must pick a pod, or be nil.
func (c *Checker) Pod(at yamlfile.Path, s *verbs.Selector) {
	if s == nil {
		return
	}
	if kind := c.selector(at, s); kind != "" && kind != "Pod" && kind != unknownKind {
		c.Fail(at, "%q picks a pod, not a %s", at.Key(), suggest.Quote(kind))
	}
}

func (c *Checker) selector(at yamlfile.Path, s *verbs.Selector) (kind string) {
	if s.Bound != "" {
		return c.boundKind(at, s)
	}
	verbs.CheckGlob(c, at.To("name"), s.Name)
	kind, group, _ := strings.Cut(s.Kind, ".")
	if kind != "" && !selection.LooksLikeKind(kind) {
		c.Fail(at.To("kind"), "unknown kind %s; a kind begins with a capital, as in \"Pod\"", suggest.Quote(s.Kind))
		return unknownKind
	}
	if kind != "" && !c.knownName(at.To("kind"), "kind", kind, c.Names.kinds) {
		return unknownKind
	}
	if group != "" && c.Names.kinds != nil {
		if groups := c.Names.Shapes.Groups(kind); len(groups) > 0 && !slices.Contains(groups, group) {
			c.Fail(at.To("kind"), "%s", noSuchGroup(schema.GroupKind{Group: group, Kind: kind}, groups))
			return unknownKind
		}
	}
	return kind
}

// noSuchGroup words the mistake of a kind that only other groups have.
func noSuchGroup(kind schema.GroupKind, others []string) string {
	hint := "; leave the group out"
	if others[0] != "" {
		hint = suggest.Hint(kind.Group, others)
	}
	return fmt.Sprintf("the group %s has no %s%s", suggest.Quote(kind.Group), kind.Kind, hint)
}

func (c *Checker) boundKind(at yamlfile.Path, s *verbs.Selector) string {
	if s.Kind != "" || s.Name != "" || s.Namespace != "" || s.Labels != nil || s.Nth != 0 {
		c.Fail(at, "a bound name stands alone in its selector")
	}
	if kind, ok := c.bound[s.Bound]; ok {
		return kind
	}
	hint := "write Kind/name for an object's own name"
	known := append(slices.Collect(maps.Keys(c.bound)), "Pod", c.targetKind())
	if nearest, ok := suggest.Nearest(s.Bound, known); ok && nearest != unknownKind {
		hint = "did you mean " + suggest.Quote(nearest) + "?"
	}
	c.Fail(at, `no earlier "as" binds the name %s; %s`, suggest.Quote(s.Bound), hint)
	return unknownKind
}

// Bind lets later steps use a name for an object of a kind.
func (c *Checker) Bind(at yamlfile.Path, name, kind string) {
	if strings.Contains(name, "/") || name == "Pod" || name == c.targetKind() {
		c.Fail(at, "%s would read as a selector; choose another name", suggest.Quote(name))
	}
	c.bound[name] = kind
}
