package yamlfile

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// booleans has the words of YAML 1.1, which kubectl reads, but for its lone y and n.
var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// Bool reads a word as a boolean, whatever its case.
func Bool(word string) (value, ok bool) {
	value, ok = booleans[strings.ToLower(word)]
	return value, ok
}

func (d *Decoder) decodeScalar(n *yaml.Node, path Path, v reflect.Value) {
	var wanted string
	switch {
	case v.Type() == DurationType:
		duration, err := time.ParseDuration(n.Value)
		if v.SetInt(int64(duration)); err != nil {
			wanted = "a duration with a unit, such as 500ms, 30s, 5m or 36h"
		}
	case v.Kind() == reflect.String:
		v.SetString(n.Value)
		// Other tools would read a version as a number, and write 1.40 back as 1.4.
		if set, ok := reflect.TypeAssert[ClosedSet](v); ok && n.ShortTag() == "!!float" && slices.Contains(set.Values(), n.Value) {
			d.Fail(path, "%s takes text, and YAML reads %s as a number; write %q", nameOf(path), n.Value, n.Value)
		}
	case v.Kind() == reflect.Bool:
		value, ok := Bool(n.Value)
		if v.SetBool(value); !ok {
			wanted = "true or false"
		}
	case v.CanUint():
		number, err := strconv.ParseUint(n.Value, 10, v.Type().Bits())
		if v.SetUint(number); err != nil {
			wanted = "a whole number from 0"
		}
	default:
		number, err := strconv.ParseInt(n.Value, 10, v.Type().Bits())
		if v.SetInt(number); err != nil {
			wanted = "a whole number"
		}
	}
	if wanted != "" {
		d.Fail(path, "%s takes %s, not %s", nameOf(path), wanted, describe(n))
	}
}

// Object decodes an API object, or a part of one, into the types of decoded JSON.
func (d *Decoder) Object(n *yaml.Node, path Path) map[string]any {
	object := map[string]any{}
	for _, pair := range d.Pairs(n, path) {
		object[pair.Key] = d.value(pair.Value, pair.Path)
	}
	return object
}

func (d *Decoder) value(n *yaml.Node, path Path) any {
	switch {
	case !d.untagged(n, path):
		return nil
	case n.Kind == yaml.MappingNode:
		return d.Object(n, path)
	case n.Kind == yaml.SequenceNode:
		d.refuseSplitItem(n, path)
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = d.value(item, path.At(i))
		}
		return items
	case isEmpty(n) && d.isStrict(path):
		d.Fail(path, "%s has no value; give one, or write null if there is to be none", nameOf(path))
		return nil
	case IsNull(n):
		return nil
	case isLabel(path):
		return n.Value
	case path.Key() == "status" && path.Parent().Key() == "conditions":
		return ConditionStatus(n.Value)
	case n.ShortTag() == "!!int" || n.ShortTag() == "!!float":
		return d.typed(n, path, d.number(n, path))
	}
	if value, ok := Bool(n.Value); ok && (n.Style == 0 || n.ShortTag() == "!!bool") {
		return d.typed(n, path, value)
	}
	return n.Value
}

// typed returns a value that is not text, and notes whether its spelling is lost.
func (d *Decoder) typed(n *yaml.Node, path Path, value any) any {
	if !strings.EqualFold(fmt.Sprint(value), n.Value) {
		if d.respelt == nil {
			d.respelt = map[Path]bool{}
		}
		d.respelt[path] = true
	}
	return value
}

// isLabel reports whether path leads to a value that the API wants as text, however it looks.
func isLabel(path Path) bool {
	dotted := "." + string(path)
	return strings.Contains(dotted, ".metadata.labels.") || strings.Contains(dotted, ".metadata.annotations.") ||
		strings.Contains(dotted, ".matchLabels.")
}

// ConditionStatus gives true, false and unknown the case that the API uses.
func ConditionStatus(word string) string {
	for _, status := range []string{"True", "False", "Unknown"} {
		if strings.EqualFold(word, status) {
			return status
		}
	}
	return word
}

func (d *Decoder) number(n *yaml.Node, path Path) any {
	var whole int64
	if n.ShortTag() == "!!int" && n.Decode(&whole) == nil {
		return whole
	}
	var number float64
	if err := n.Decode(&number); err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		d.Fail(path, "%s is not a number that JSON has", describe(n))
		return nil
	}
	if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
		return int64(number)
	}
	return number
}
