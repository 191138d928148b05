package scenarios

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/lru"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/internal/spell"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

var (
	conditionStatuses = []string{"True", "False", "Unknown"}
	// validCEL spares each run of a scenario from compiling its expressions again.
	validCEL = lru.New(4096)
)

func (c *checker) expect(at yamlfile.Path, e *Expect) {
	kind := c.predicate(at, &e.Predicate)
	c.need(e.asksMore() || e.Object != nil || e.For > 0 || e.As != "", at,
		`"expect" asks for nothing; give "phase", "phases", "conditions", "match", "cel", "absent" or an "object"`)
	if e.As == "" {
		return
	}
	c.conflict(e.Absent, at, "absent", "as")
	if strings.Contains(e.As, "/") || e.As == "Pod" || e.As == c.targetKind() {
		c.fail(at.To("as"), "%s would read as a selector; choose another name", spell.Quote(e.As))
	}
	c.bound[e.As] = kind
}

// predicate returns the kind that the predicate is about.
func (c *checker) predicate(at yamlfile.Path, p *Predicate) string {
	kind := c.object(at, p.Object)
	if p.Absent && (p.Phase != "" || p.Phases != nil || p.Conditions != nil || p.Match != nil || p.CEL != "") {
		c.fail(at.To("absent"), `"absent" stands alone; check the object's last version in a step of its own`)
	}
	if reads := p.reads(at); len(reads) > maxReads {
		c.fail(at, "the %d values that it compares are over the limit of %d", len(reads), maxReads)
	} else {
		c.reads(c.groupKind(kind, p.Object), reads)
	}
	if last := len(p.Phases) - 1; last >= 0 {
		c.conflict(p.Phase != "" && p.Phase != p.Phases[last], at, "phase", "phases")
		if len(slices.Compact(slices.Clone(p.Phases))) <= last {
			c.fail(at.To("phases"), `"phases" has repeats folded, so no phase can follow itself`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Conditions)) {
		c.oneOf(at.To("conditions").To(name), "condition status", string(p.Conditions[name]), conditionStatuses)
	}
	if _, valid := validCEL.Get(p.CEL); p.CEL != "" && !valid {
		if _, err := properties.Compile(p.CEL); err != nil {
			c.fail(at.To("cel"), "%v", err)
		} else {
			validCEL.Add(p.CEL, nil)
		}
	}
	return kind
}

// object checks the object of the step at a path, and returns its kind.
func (c *checker) object(at yamlfile.Path, s *Selector) string {
	if s == nil {
		c.need(c.subject != "", at.To("object"), `the step needs an "object", as no "create" or "apply" gives the scenario a subject`)
		return c.subject
	}
	c.need(s.Kind != "" || s.Bound != "", at.To("object.kind"), `the selector needs a "kind"`)
	return c.selector(at.To("object"), s)
}

func (c *checker) pod(at yamlfile.Path, s *Selector) {
	if s == nil {
		return
	}
	if kind := c.selector(at, s); kind != "" && kind != "Pod" && kind != unknownKind {
		c.fail(at, "%q picks a pod, not a %s", at.Key(), spell.Quote(kind))
	}
}

func (c *checker) selector(at yamlfile.Path, s *Selector) (kind string) {
	if s.Bound != "" {
		return c.boundKind(at, s)
	}
	c.glob(at.To("name"), s.Name)
	kind, group, _ := strings.Cut(s.Kind, ".")
	if kind != "" && !looksLikeKind(kind) {
		c.fail(at.To("kind"), "unknown kind %s; a kind begins with a capital, as in \"Pod\"", spell.Quote(s.Kind))
		return unknownKind
	}
	if kind != "" && !c.apiName(at.To("kind"), "kind", kind, c.names.kinds) {
		return unknownKind
	}
	if group != "" && c.names.kinds != nil {
		if groups := c.names.shapes.Groups(kind); len(groups) > 0 && !slices.Contains(groups, group) {
			hint := "; leave the group out"
			if groups[0] != "" {
				hint = spell.Hint(group, groups)
			}
			c.fail(at.To("kind"), "the group %s has no %s%s", spell.Quote(group), kind, hint)
			return unknownKind
		}
	}
	return kind
}

func (c *checker) boundKind(at yamlfile.Path, s *Selector) string {
	if s.Kind != "" || s.Name != "" || s.Namespace != "" || s.Labels != nil || s.Nth != 0 {
		c.fail(at, "a bound name stands alone in its selector")
	}
	if kind, ok := c.bound[s.Bound]; ok {
		return kind
	}
	hint := "write Kind/name for an object's own name"
	if nearest, ok := spell.Nearest(s.Bound, append(slices.Collect(maps.Keys(c.bound)), "Pod", c.targetKind())); ok && nearest != unknownKind {
		hint = "did you mean " + spell.Quote(nearest) + "?"
	}
	c.fail(at, `no earlier "as" binds the name %s; %s`, spell.Quote(s.Bound), hint)
	return unknownKind
}
