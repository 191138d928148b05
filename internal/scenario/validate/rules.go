package validate

import (
	"maps"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/reads"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// SpellingCheck is the name by which a target waives the search for misspelt words.
const SpellingCheck = "spelling"

// Rules checks the target's rules.
func (c *Checker) Rules() {
	rules := &c.target.Rules
	judges := len(rules.Phases())+len(rules.Sticky)+len(rules.Invariants) > 0
	if judges && c.target.Sample == nil {
		c.Fail("sample", `the target needs a "sample", to say which kind its rules judge`)
	}
	if rules.Transitions != nil {
		known := (&properties.Rules{Transitions: rules.Transitions}).Phases()
		for i, phase := range rules.Terminal {
			c.OneOf(yamlfile.Path("terminal").At(i), "phase", phase, known)
		}
		for i, phase := range rules.Settled {
			c.OneOf(yamlfile.Path("settled").At(i), "phase", phase, append(known, ""))
		}
	}
	for i, sticky := range rules.Sticky {
		at := yamlfile.Path("sticky").At(i)
		c.Need(sticky.Field != "" || sticky.Condition != "", at.To("field"), `"sticky" needs a "field" or a "condition"`)
		c.Conflict(sticky.Field != "" && sticky.Condition != "", at, "field", "condition")
		c.sticky(at, sticky)
	}
	if c.target.Sample != nil {
		c.reads(c.target.kind(), reads.OfRules(rules))
		c.phaseResult(rules.Phase.Source())
	}
	names := map[string]bool{}
	for i, invariant := range rules.Invariants {
		at := yamlfile.Path("invariants").At(i)
		c.uniqueName(at, "invariant", invariant.Name, names)
		always, eventually := invariant.Always != nil, invariant.Eventually != nil
		c.Need(always || eventually || invariant.Monitor != nil, at.To("always"), `the invariant needs "always" or "eventually"`)
		c.Conflict(always && eventually, at, "always", "eventually")
		c.Values(at.To("within"), invariant.Within)
		c.Need(invariant.Within == 0 || eventually, at.To("within"), `"within" is a deadline for "eventually", so it needs that`)
	}
	waivable := slices.AppendSeq(slices.Concat(properties.BuiltIn(), properties.Comparisons(), []string{SpellingCheck}), maps.Keys(names))
	for i, name := range rules.Waive {
		c.OneOf(yamlfile.Path("waive").At(i), "check", name, slices.Sorted(slices.Values(waivable)))
	}
}

// Comparisons checks a scenario's checks, and the failure that it expects.
func (c *Checker) Comparisons(checks []string, expected string) {
	for i, name := range checks {
		at := yamlfile.Path("checks").At(i)
		if c.OneOf(at, "check", name, slices.Sorted(slices.Values(properties.Comparisons()))) && c.Target("checks") != nil {
			c.Need(!slices.Contains(c.target.Rules.Waive, name), at, "the target waives "+name)
		}
	}
	if slices.Contains(properties.Comparisons(), expected) {
		c.Need(slices.Contains(checks, expected), "expectFailure", expected+` is made only if it is among the scenario's "checks"`)
	}
}

// phaseResult refuses a target's phase that is a whole mapping or list.
func (c *Checker) phaseResult(source string) {
	field := expression.ReadingOf(source).Result
	if field == nil || field.Root != expression.Object {
		return
	}
	place, _ := c.Names.Shapes.Follow(c.target.kind(), field.Path) // a wrong path is reported as a read
	if place.Shape != nil && (place.Type == shape.Mapping || place.Type == shape.List) {
		c.Fail("phase", "CEL %q gives %s, and a phase is text", source, place.Type)
	}
}

func (c *Checker) sticky(at yamlfile.Path, sticky properties.Sticky) {
	if _, err := fieldpath.Parse(sticky.Field); sticky.Field != "" && err != nil {
		c.Fail(at.To("field"), "%v", err)
	}
	if kind, status, joined := strings.Cut(sticky.Condition, "="); joined {
		c.Fail(at.To("condition"), `"condition" takes a type; write {condition: %.80s, status: %.80s}`, kind, status)
	}
	if sticky.Status != "" {
		c.Need(sticky.Condition != "", at.To("status"), `"status" needs a "condition"`)
		c.OneOf(at.To("status"), "condition status", string(sticky.Status), conditionStatuses)
	}
}
