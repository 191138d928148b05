package timeline

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// A Difference is one field that a write changed. Before or After is empty if it was not there.
type Difference struct{ Path, Before, After string }

// Changes returns what a write changed, but for the server's bookkeeping. A
// Secret's data is left out, as it is from a trace.
func Changes(change trace.Change) []Difference {
	return differences("", shown(change.Previous), shown(change.Object))
}

func shown(o *trace.Object) map[string]any {
	var fields map[string]any
	data, err := json.Marshal(o)
	if err != nil || json.Unmarshal(data, &fields) != nil {
		return map[string]any{"error": "the object is not JSON"}
	}
	metadata, _ := fields["metadata"].(map[string]any)
	delete(metadata, "resourceVersion")
	delete(metadata, "managedFields")
	return fields
}

func differences(path string, before, after any) []Difference {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	old, wasSplit := parts(path, before)
	now, isSplit := parts(path, after)
	if !wasSplit || !isSplit || len(old)+len(now) == 0 {
		return []Difference{{path, text(before), text(after)}}
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(paths)
	var found []Difference
	for _, path := range slices.Compact(paths) {
		found = append(found, differences(path, old[path], now[path])...)
	}
	return found
}

// parts splits a mapping, or a list of mappings, by path. Items go by name or type where they have one.
func parts(path string, value any) (byPath map[string]any, ok bool) {
	byPath = map[string]any{}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, part := range value {
			byPath[string(yamlfile.Path(path).To(key))] = part
		}
	case []any:
		for i, item := range value {
			fields, isMapping := item.(map[string]any)
			if !isMapping {
				return nil, false
			}
			name, _ := fields["name"].(string)
			kind, _ := fields["type"].(string)
			at := path + "[" + cmp.Or(name, kind, strconv.Itoa(i)) + "]"
			if byPath[at] != nil {
				at = path + "[" + strconv.Itoa(i) + "]"
			}
			byPath[at] = item
		}
	default:
		return nil, false
	}
	return byPath, true
}

func text(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	if value == nil {
		return ""
	}
	return yamlfile.Encoder{}.Flow(value)
}
