package match

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podsim/podsim/internal/scenario/manifest"
)

// Part compares a partial object with a whole one, leaf by leaf. at is the path of both.
func Part(at string, want, got any) []Comparison {
	switch want := want.(type) {
	case map[string]any:
		fields, isMap := got.(map[string]any)
		if len(want) == 0 {
			return []Comparison{{at, "{}", show(got), isMap}}
		}
		var all []Comparison
		for _, key := range slices.Sorted(maps.Keys(want)) {
			all = append(all, Part(strings.TrimPrefix(at+"."+key, "."), want[key], fields[key])...)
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
		return []Comparison{{at, "[]", manifest.JSON(got), len(got) == 0}}
	}
	var all []Comparison
	wanted := map[string]int{}
	for _, item := range want {
		text := manifest.JSON(item)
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
		found := Part(place, want, item)
		if key != "" && len(found) > 1 {
			found = slices.DeleteFunc(found, func(c Comparison) bool { return c.What == place+"."+key })
		}
		switch {
		case Misses(found) == 0 && passOver == 0:
			return found
		case Misses(found) == 0:
			passOver--
		case best == nil || Misses(found) < Misses(best):
			best = found
		}
	}
	switch _, isMapping := want.(map[string]any); {
	case best != nil && isMapping:
		return best
	case key != "":
		return []Comparison{{fmt.Sprintf("%s[%s]", at, name), "present", Absent, false}}
	}
	return []Comparison{{at, "an item " + manifest.JSON(want), manifest.JSON(got), false}}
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
		return want == text || want != nil && manifest.JSON(want) == text
	}
	return manifest.JSON(want) == manifest.JSON(got)
}

func show(value any) string {
	if value == nil {
		return Absent
	}
	return manifest.JSON(value)
}
