package reads

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/properties"
)

// A Read is a field that a predicate or a rule looks at, with its place in the file. Reads are
// held against the schema before a run, and against what appeared in it afterwards.
type Read struct {
	expression.Read
	At yamlfile.Path
	// InMatch says that Value is from a match, where 1 and true also stand for their text.
	InMatch bool
}

// The paths of the phase by default, and of the types of conditions.
var (
	StatusPhase   = fieldpath.Of("status", "phase")
	ConditionType = fieldpath.Of("status", "conditions").Each().Key("type")
)

func phaseRead(at yamlfile.Path, phase string) Read {
	return Read{Read: expression.Read{Root: expression.Phase, Value: phase}, At: at}
}

func conditionRead(at yamlfile.Path, kind string) Read {
	return Read{Read: expression.Read{Path: ConditionType, Value: kind}, At: at}
}

// OfCEL returns what the expression at a path reads.
func OfCEL(at yamlfile.Path, source string) (reads []Read) {
	for _, r := range expression.ReadingOf(source).Reads {
		reads = append(reads, Read{Read: r, At: at})
	}
	return reads
}

// OfPredicate returns what the predicate at a path reads.
func OfPredicate(at yamlfile.Path, p *verbs.Predicate) []Read {
	reads := OfCEL(at.To("cel"), p.CEL)
	if p.Phase != "" {
		reads = append(reads, phaseRead(at.To("phase"), p.Phase))
	}
	for i, phase := range p.Phases {
		reads = append(reads, phaseRead(at.To("phases").At(i), phase))
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Conditions)) {
		reads = append(reads, conditionRead(at.To("conditions").To(kind), kind))
	}
	if part, _ := manifest.Decoded(p.Match); part != nil { // the run reports a match that does not encode
		reads = appendMatchReads(reads, at.To("match"), nil, part)
	}
	return reads
}

func appendMatchReads(reads []Read, at yamlfile.Path, path fieldpath.Path, part any) []Read {
	reads = append(reads, Read{expression.Read{Path: path, Value: part}, at, true})
	switch part := part.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(part)) {
			reads = appendMatchReads(reads, at.To(key), path.Key(key), part[key])
		}
	case []any:
		items := path.Each()
		for i, item := range part {
			reads = appendMatchReads(reads, at.At(i), items, item)
		}
	}
	return reads
}

// OfRules returns what the rules read, as far as can be told: a check in Go is not looked into.
func OfRules(rules *properties.Rules) []Read {
	reads := OfCEL("phase", rules.Phase.Source())
	phases := func(at yamlfile.Path, phases ...string) {
		for i, phase := range phases {
			reads = append(reads, phaseRead(at.At(i), phase))
		}
	}
	for _, from := range slices.Sorted(maps.Keys(rules.Transitions)) {
		at := yamlfile.Path("transitions").To(from)
		reads = append(reads, phaseRead(at, from))
		phases(at, rules.Transitions[from]...)
	}
	if rules.Transitions == nil { // else they are checked to be among those
		phases("terminal", rules.Terminal...)
		phases("settled", rules.Settled...)
	}
	for i, sticky := range rules.Sticky {
		at := yamlfile.Path("sticky").At(i)
		if sticky.Condition != "" {
			reads = append(reads, conditionRead(at.To("condition"), sticky.Condition))
		} else if path, err := fieldpath.Parse(sticky.Field); err == nil {
			reads = append(reads, Read{Read: expression.Read{Path: path}, At: at.To("field")})
		}
	}
	for i, invariant := range rules.Invariants {
		at := yamlfile.Path("invariants").At(i)
		reads = append(reads, OfCEL(at.To("always"), invariant.Always.Source())...)
		reads = append(reads, OfCEL(at.To("eventually"), invariant.Eventually.Source())...)
	}
	return reads
}
