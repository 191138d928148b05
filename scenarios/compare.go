package scenarios

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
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
	match   any // Match, as decoded JSON
}

func (s *Session) newTest(p *Predicate) (t *test, err error) {
	t = &test{Predicate: p, session: s}
	if p.CEL != "" {
		if t.expr, err = properties.Compile(p.CEL); err != nil {
			return nil, err
		}
	}
	if len(p.Match) > 0 {
		// Fields written in Go may hold any type that encodes.
		err = json.Unmarshal([]byte(asJSON(p.Match)), &t.match)
	}
	return t, err
}

// compare sets each part of the predicate beside one version of an object.
func (t *test) compare(v *view, o *trace.Object) ([]Comparison, error) {
	var all []Comparison
	equal := func(what, expected, seen string) {
		all = append(all, Comparison{what, expected, seen, expected == seen})
	}
	if t.Phase != "" {
		equal("phase", t.Phase, cmp.Or(t.session.Phase(o), "none"))
	}
	if t.Phases != nil {
		equal("phases", fmt.Sprint(t.Phases), fmt.Sprint(t.session.history(v, o)))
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

// history returns an object's phases so far, with repeats folded.
func (s *Session) history(v *view, o *trace.Object) []string {
	var phases []string
	for i := range v.entries {
		if version := v.entries[i].Object; version != nil && version.Meta().UID == o.Meta().UID {
			if phase := s.Phase(version); phase != "" {
				phases = append(phases, phase)
			}
		}
	}
	return slices.Compact(phases)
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

// compareItems matches items by their name or type. A list without those must match in length and order.
func compareItems(at string, want, got []any) []Comparison {
	var all []Comparison
	if len(want) == 0 || slices.ContainsFunc(want, func(item any) bool { key, _ := itemKey(item); return key == "" }) {
		if len(want) != len(got) {
			return []Comparison{{at, asJSON(want), asJSON(got), false}}
		}
		for i := range want {
			all = append(all, comparePart(fmt.Sprintf("%s[%d]", at, i), want[i], got[i])...)
		}
		return all
	}
	for _, item := range want {
		key, value := itemKey(item)
		place := fmt.Sprintf("%s[%s]", at, value)
		i := slices.IndexFunc(got, func(other any) bool { fields, _ := other.(map[string]any); return fields[key] == value })
		if i < 0 {
			all = append(all, Comparison{place, "present", absent, false})
			continue
		}
		all = append(all, slices.DeleteFunc(comparePart(place, item, got[i]), func(c Comparison) bool { return c.What == place+"."+key })...)
	}
	return all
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
