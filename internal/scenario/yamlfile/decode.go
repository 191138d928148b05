package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/suggest"
)

// A Decoder decodes one document.
type Decoder struct {
	File string
	// Special, if set, is offered a pointer to each value first, and says whether it has decoded it.
	Special func(n *yaml.Node, path Path, into any) bool
	// Lenient says where a value may be left empty, as kubectl allows. Nil means everywhere.
	Lenient func(Path) bool
	// Errors are in the order in which they were found, up to [MaxErrors].
	Errors []*Error

	lines   map[Path]int
	failed  map[Path]bool // the paths of errors and of all that holds them
	respelt map[Path]bool
}

// Fail records that the value at path is wrong.
func (d *Decoder) Fail(path Path, format string, args ...any) {
	d.failAt(d.Line(path), path, fmt.Sprintf(format, args...))
}

func (d *Decoder) failAt(line int, path Path, cause string) {
	if len(d.Errors) > MaxErrors {
		return
	}
	if len(d.Errors) == MaxErrors {
		cause = fmt.Sprintf("there are more mistakes than the %d that are listed", MaxErrors)
	}
	d.Errors = append(d.Errors, &Error{d.File, line, cause})
	if d.failed == nil {
		d.failed = map[Path]bool{}
	}
	for ; path != ""; path = path.Parent() {
		d.failed[path] = true
	}
}

// Err returns the errors in the order of their lines, or nil.
func (d *Decoder) Err() error {
	var all []error
	for _, err := range slices.SortedStableFunc(slices.Values(d.Errors), func(a, b *Error) int { return a.Line - b.Line }) {
		all = append(all, err)
	}
	return errors.Join(all...)
}

// FailEach records each line of an error from another file.
func (d *Decoder) FailEach(path Path, err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		d.Fail(path, "%s", line)
	}
}

// Failed reports whether there was an error at or below path.
func (d *Decoder) Failed(path Path) bool { return d.failed[path] }

// Line returns the line of the value at path, or of the nearest that holds it.
func (d *Decoder) Line(path Path) int {
	for d.lines[path] == 0 && path != "" {
		path = path.Parent()
	}
	return d.lines[path]
}

func (d *Decoder) mark(path Path, line int) {
	if d.lines == nil {
		d.lines = map[Path]int{}
	}
	if d.lines[path] == 0 {
		d.lines[path] = line
	}
}

// A Pair is one entry of a mapping.
type Pair struct {
	Key   string
	Value *yaml.Node
	Path  Path
}

// Pairs returns the entries of a mapping, with merge keys applied. Null has none.
func (d *Decoder) Pairs(n *yaml.Node, path Path) []Pair {
	d.mark(path, n.Line)
	if IsNull(n) || !d.expect(n, path, yaml.MappingNode) {
		return nil
	}
	var pairs []Pair
	var merged []*yaml.Node
	seen := map[string]int{}
	for entry := range slices.Chunk(n.Content, 2) {
		switch key, value := entry[0], entry[1]; {
		case key.Kind != yaml.ScalarNode:
			d.failAt(key.Line, path, "a key must be text, not "+describe(key))
		case !d.untagged(key, path.To(key.Value)) || !d.spaced(n, key, value, path.To(key.Value)):
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case seen[key.Value] != 0:
			d.failAt(key.Line, path, fmt.Sprintf("%s is given twice; the first is on line %d", suggest.Quote(key.Value), seen[key.Value]))
		default:
			seen[key.Value] = key.Line
			d.mark(path.To(key.Value), key.Line)
			pairs = append(pairs, Pair{key.Value, value, path.To(key.Value)})
		}
	}
	for _, source := range merged {
		for _, pair := range d.Pairs(source, path) {
			if seen[pair.Key] == 0 {
				seen[pair.Key] = source.Line
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// Decode decodes n into what the pointer points to. Null, where it is allowed, leaves it as it is.
func (d *Decoder) Decode(n *yaml.Node, path Path, pointer any) {
	d.decode(n, path, reflect.ValueOf(pointer).Elem())
}

func (d *Decoder) decode(n *yaml.Node, path Path, v reflect.Value) {
	d.mark(path, n.Line)
	if IsNull(n) && d.isStrict(path) {
		d.Fail(path, "%s has no value; give one, or remove it", nameOf(path))
	}
	if !d.untagged(n, path) || IsNull(n) || d.Special != nil && d.Special(n, path, v.Addr().Interface()) {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(n, path, v.Elem())
	case reflect.Struct:
		d.Struct(d.Pairs(n, path), v.Addr().Interface())
	case reflect.Map:
		d.decodeMap(n, path, v)
	case reflect.Slice:
		d.decodeList(n, path, v)
	default:
		if d.expect(n, path, yaml.ScalarNode) {
			d.decodeScalar(n, path, v)
		}
	}
}

// Struct decodes entries into the fields of the struct that the pointer points to.
func (d *Decoder) Struct(pairs []Pair, pointer any) {
	v := reflect.ValueOf(pointer).Elem()
	fields := FieldsOf(v.Type())
	for _, pair := range pairs {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == pair.Key })
		if i >= 0 {
			d.decode(pair.Value, pair.Path, v.FieldByIndex(fields[i].Index))
		} else {
			d.Fail(pair.Path, "%s", suggest.Unknown("field", pair.Key, Names(v.Type())))
		}
	}
}

func (d *Decoder) decodeMap(n *yaml.Node, path Path, v reflect.Value) {
	if v.Type().Elem().Kind() == reflect.Interface {
		v.Set(reflect.ValueOf(d.Object(n, path)).Convert(v.Type()))
		return
	}
	for _, pair := range d.Pairs(n, path) {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		item := reflect.New(v.Type().Elem()).Elem()
		d.decode(pair.Value, pair.Path, item)
		v.SetMapIndex(reflect.ValueOf(pair.Key), item)
	}
}

func (d *Decoder) decodeList(n *yaml.Node, path Path, v reflect.Value) {
	if !d.expect(n, path, yaml.SequenceNode) {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i, item := range n.Content {
		if len(d.Errors) > MaxErrors {
			return
		}
		v.Grow(1)
		v.SetLen(i + 1)
		d.decode(item, path.At(i), v.Index(i))
	}
}

var shapes = map[yaml.Kind]string{yaml.ScalarNode: "one value", yaml.SequenceNode: "a list", yaml.MappingNode: "a mapping"}

func (d *Decoder) expect(n *yaml.Node, path Path, kind yaml.Kind) bool {
	if n.Kind != kind {
		d.Fail(path, "%s takes %s, not %s", nameOf(path), shapes[kind], describe(n))
	}
	return n.Kind == kind
}

func nameOf(path Path) string {
	if path == "" {
		return "the document"
	}
	return suggest.Quote(path.Key())
}

func describe(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return suggest.Quote(n.Value)
	}
	return shapes[n.Kind]
}
