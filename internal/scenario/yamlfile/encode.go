package yamlfile

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Encoder writes values as one line of flow YAML, with the keys of maps sorted.
type Encoder struct {
	// Special, if set, may give the text of a struct.
	Special func(value any) (text string, ok bool)
}

// An Entry is a key and its encoded value.
type Entry struct{ Key, Text string }

// Flow encodes a value.
func (e Encoder) Flow(value any) string { return e.flow(reflect.ValueOf(value)) }

// Entries encodes each field of a struct that is not left out, or each entry of a map.
func (e Encoder) Entries(value any) []Entry { return e.entries(reflect.ValueOf(value)) }

// Mapping joins entries.
func Mapping(entries []Entry) string {
	parts := make([]string, len(entries))
	for i, entry := range entries {
		parts[i] = Quote(entry.Key) + ": " + entry.Text
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (e Encoder) flow(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return "null"
	case reflect.Pointer, reflect.Interface:
		return e.flow(v.Elem())
	case reflect.String:
		return Quote(v.String())
	case reflect.Map:
		return Mapping(e.entries(v))
	case reflect.Struct:
		return e.flowStruct(v)
	case reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = e.flow(v.Index(i))
		}
		return "[" + strings.Join(items, ", ") + "]"
	default:
		if v.Type() == DurationType {
			return Duration(time.Duration(v.Int()))
		}
		return fmt.Sprint(v.Interface())
	}
}

func (e Encoder) flowStruct(v reflect.Value) string {
	if e.Special != nil {
		if text, ok := e.Special(v.Interface()); ok {
			return text
		}
	}
	// API types, such as quantities and times, know their own form; and JSON is YAML.
	if _, ok := v.Interface().(json.Marshaler); ok {
		if text, err := json.Marshal(v.Interface()); err == nil {
			return string(text)
		}
	}
	return Mapping(e.entries(v))
}

func (e Encoder) entries(v reflect.Value) []Entry {
	var entries []Entry
	if v.Kind() == reflect.Map {
		for key, value := range v.Seq2() {
			entries = append(entries, Entry{key.String(), e.flow(value)})
		}
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
		return entries
	}
	for _, field := range FieldsOf(v.Type()) {
		if value := v.FieldByIndex(field.Index); !field.Optional || !value.IsZero() {
			entries = append(entries, Entry{field.Name, e.flow(value)})
		}
	}
	return entries
}

// Duration is [time.Duration.String] without its trailing zero units.
func Duration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

var plain = regexp.MustCompile(`^(?:[A-Za-z/]|\.\.?/)(?:[\w./*() -]*[\w./*)-])?$`)

// Quote returns text as a YAML string, in quotes unless every YAML version reads it as one.
func Quote(text string) string {
	if _, isBool := Bool(text); !isBool && !strings.EqualFold(text, "null") && plain.MatchString(text) {
		return text
	}
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") && !strings.ContainsFunc(text, isUnprintable) {
		return "'" + text + "'"
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}

func isUnprintable(r rune) bool { return !strconv.IsPrint(r) }
