package scenarios

import (
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/expression"
	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// A read is a field that a predicate or a rule looks at, with its place in the file. Reads are
// held against the schema before a run, and against what appeared in it afterwards.
type read struct {
	expression.Read
	at yamlfile.Path
	// inMatch says that Value is from a match, where 1 and true also stand for their text.
	inMatch bool
}

var (
	statusPhase   = fieldpath.Of("status", "phase")
	conditionType = fieldpath.Of("status", "conditions").Each().Key("type")
)

func phaseRead(at yamlfile.Path, phase string) read {
	return read{Read: expression.Read{Root: expression.Phase, Value: phase}, at: at}
}

func conditionRead(at yamlfile.Path, kind string) read {
	return read{Read: expression.Read{Path: conditionType, Value: kind}, at: at}
}

func celReads(at yamlfile.Path, source string) (reads []read) {
	for _, r := range expression.ReadingOf(source).Reads {
		reads = append(reads, read{Read: r, at: at})
	}
	return reads
}

// asksMore reports whether the predicate asks for more than that its object exists.
func (p *Predicate) asksMore() bool {
	return p.Phase != "" || p.Phases != nil || len(p.Conditions) > 0 || len(p.Match) > 0 || p.CEL != "" || p.Absent
}

func (p *Predicate) reads(at yamlfile.Path) []read {
	reads := celReads(at.To("cel"), p.CEL)
	if p.Phase != "" {
		reads = append(reads, phaseRead(at.To("phase"), p.Phase))
	}
	for i, phase := range p.Phases {
		reads = append(reads, phaseRead(at.To("phases").At(i), phase))
	}
	for _, kind := range slices.Sorted(maps.Keys(p.Conditions)) {
		reads = append(reads, conditionRead(at.To("conditions").To(kind), kind))
	}
	if match, _ := p.Match.decoded(); match != nil { // the run reports a match that does not encode
		reads = appendMatchReads(reads, at.To("match"), nil, match)
	}
	return reads
}

func appendMatchReads(reads []read, at yamlfile.Path, path fieldpath.Path, part any) []read {
	reads = append(reads, read{expression.Read{Path: path, Value: part}, at, true})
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

// ruleReads returns what the rules read, as far as can be told: a check in Go is not looked into.
func ruleReads(rules *properties.Rules) []read {
	reads := celReads("phase", rules.Phase.Source())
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
			reads = append(reads, read{Read: expression.Read{Path: path}, at: at.To("field")})
		}
	}
	for i, invariant := range rules.Invariants {
		at := yamlfile.Path("invariants").At(i)
		reads = append(reads, celReads(at.To("always"), invariant.Always.Source())...)
		reads = append(reads, celReads(at.To("eventually"), invariant.Eventually.Source())...)
	}
	return reads
}
