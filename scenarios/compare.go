package scenarios

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

const absent = "absent"

// A test is a predicate made ready for one run.
type test struct {
	*Predicate
	session *Session
	expr    *properties.Expr
	match   map[string]any // Match, as decoded JSON
	// readsPods may be set in vain, but is never unset in error.
	readsPods bool
}

func (s *Session) newTest(p *Predicate) (t *test, err error) {
	t = &test{Predicate: p, session: s, readsPods: strings.Contains(strings.ToLower(p.CEL), "pods")}
	if p.CEL != "" {
		if t.expr, err = properties.Compile(p.CEL); err != nil {
			return nil, err
		}
	}
	if len(p.Match) > 0 {
		t.match, err = p.Match.decoded()
	}
	return t, err
}

// compare sets each part of the predicate beside one version of an object.
func (t *test) compare(v *view, o *trace.Object) (all []Comparison, err error) {
	if isSecret(o) {
		defer func() { hideInComparisons(all) }()
	}
	if t.Phase != "" {
		phase := t.session.Phase(o)
		all = append(all, Comparison{"phase", t.Phase, cmp.Or(phase, "none"), t.Phase == phase})
	}
	if t.Phases != nil {
		all = append(all, comparePhases(t.Phases, v.history(o, t.session.Phase)))
	}
	for _, kind := range slices.Sorted(maps.Keys(t.Conditions)) {
		all = append(all, compareCondition(o, kind, string(t.Conditions[kind])))
	}
	if t.match != nil {
		all = append(all, comparePart("", t.match, o.Fields())...)
	}
	if t.expr == nil {
		return all, nil
	}
	holds, err := t.expr.Holds(o, t.session.Phase(o), v.world)
	seen := fmt.Sprint(holds)
	if errors.Is(err, properties.ErrMissingField) {
		_, cause, _ := strings.Cut(err.Error(), properties.ErrMissingField.Error()+": ")
		seen, err = "false: "+cause, nil
	}
	return append(all, Comparison{"cel", t.CEL, seen, holds}), err
}

// shownExtraPhases bounds the text of a history, which is made for each version of an object that flaps.
const shownExtraPhases = 10

func comparePhases(want, got []string) Comparison {
	shown := got
	if limit := len(want) + shownExtraPhases; len(got) > limit {
		shown = slices.Concat(got[:limit], []string{"..."})
	}
	return Comparison{"phases", fmt.Sprint(want), fmt.Sprint(shown), slices.Equal(want, got)}
}

func compareCondition(o *trace.Object, kind, status string) Comparison {
	comparison := Comparison{What: "condition " + kind, Expected: status, Seen: absent}
	for _, c := range o.Conditions() {
		if c.Type != kind {
			continue
		}
		comparison.Seen, comparison.Holds = c.Status, strings.EqualFold(c.Status, status)
		if why := strings.Trim(c.Reason+": "+c.Message, ": "); why != "" {
			comparison.Seen += " (" + why + ")"
		}
	}
	return comparison
}

// comparePart compares a partial object with a whole one, leaf by leaf.
func comparePart(at string, want, got any) []Comparison {
	switch want := want.(type) {
	case map[string]any:
		fields, isMap := got.(map[string]any)
		if len(want) == 0 {
			return []Comparison{{at, "{}", show(got), isMap}}
		}
		var all []Comparison
		for _, key := range slices.Sorted(maps.Keys(want)) {
			all = append(all, comparePart(strings.TrimPrefix(at+"."+key, "."), want[key], fields[key])...)
		}
		return all
	case []any:
		items, _ := got.([]any)
		return compareItems(at, want, items)
	}
	return []Comparison{{at, show(want), show(got), sameScalar(want, got)}}
}

// compareItems finds each wanted item among those that have its name or type, or among
// all if it has neither. An item that is wanted twice must be there twice.
func compareItems(at string, want, got []any) []Comparison {
	if len(want) == 0 {
		return []Comparison{{at, "[]", asJSON(got), len(got) == 0}}
	}
	var all []Comparison
	wanted := map[string]int{}
	for _, item := range want {
		text := asJSON(item)
		all = append(all, compareItem(at, item, got, wanted[text])...)
		wanted[text]++
	}
	return all
}

// compareItem compares an item with the one that comes closest, after passing over some that match.
func compareItem(at string, want any, got []any, passOver int) []Comparison {
	key, name := itemKey(want)
	var best []Comparison
	for i, item := range got {
		if fields, _ := item.(map[string]any); key != "" && fields[key] != name {
			continue
		}
		place := fmt.Sprintf("%s[%s]", at, cmp.Or(name, strconv.Itoa(i)))
		found := comparePart(place, want, item)
		if key != "" && len(found) > 1 {
			found = slices.DeleteFunc(found, func(c Comparison) bool { return c.What == place+"."+key })
		}
		switch {
		case misses(found) == 0 && passOver == 0:
			return found
		case misses(found) == 0:
			passOver--
		case best == nil || misses(found) < misses(best):
			best = found
		}
	}
	switch _, isMapping := want.(map[string]any); {
	case best != nil && isMapping:
		return best
	case key != "":
		return []Comparison{{fmt.Sprintf("%s[%s]", at, name), "present", absent, false}}
	}
	return []Comparison{{at, "an item " + asJSON(want), asJSON(got), false}}
}

func itemKey(item any) (key, value string) {
	fields, _ := item.(map[string]any)
	for _, key := range []string{"name", "type"} {
		if value, ok := fields[key].(string); ok {
			return key, value
		}
	}
	return "", ""
}

// sameScalar compares by text, since YAML reads an unquoted True or 1 as no string, while the API has them as strings.
func sameScalar(want, got any) bool {
	if text, isText := got.(string); isText {
		if flag, isBool := want.(bool); isBool {
			return strings.EqualFold(text, fmt.Sprint(flag))
		}
		return want == text || want != nil && asJSON(want) == text
	}
	return asJSON(want) == asJSON(got)
}

func show(value any) string {
	if value == nil {
		return absent
	}
	return asJSON(value)
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
