package yamlfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/suggest"
)

// This file refuses valid YAML that means something else than its author thinks.

// coreTags are those that change nothing but a value's type.
var coreTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq", "!!merge", "!!timestamp"}

// untagged reports whether n has no tag that swallows the start of its text, and fails if it has.
func (d *Decoder) untagged(n *yaml.Node, path Path) bool {
	if n.Style&yaml.TaggedStyle == 0 || slices.Contains(coreTags, n.Tag) {
		return true
	}
	d.failAt(n.Line, path, "YAML reads "+suggest.Quote(n.Tag)+` as a tag, and drops it; put quotes round a value that begins with "!"`)
	return false
}

var (
	bareTag   = regexp.MustCompile(`!\s`)
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
)

// A tagFinder finds the tag that is a lone "!", as in "! has(x)", of which the parser keeps no trace.
// It is asked about nodes in the order of the text, and so passes over the text once.
type tagFinder struct {
	rest         []byte
	line, column int
}

func markBareTags(data []byte, documents []*yaml.Node) {
	if !bareTag.Match(data) {
		return
	}
	f := tagFinder{data, 1, 1}
	for _, document := range documents {
		f.mark(document)
	}
}

func (f *tagFinder) mark(n *yaml.Node) {
	if n.Kind == yaml.ScalarNode && n.Style&yaml.TaggedStyle == 0 && n.Value != "" && f.seek(n) && bytes.HasPrefix(f.rest, []byte("!")) {
		n.Tag, n.Style = "!", n.Style|yaml.TaggedStyle
	}
	for _, child := range n.Content {
		f.mark(child)
	}
}

func (f *tagFinder) seek(n *yaml.Node) bool {
	for ; f.line < n.Line; f.line, f.column = f.line+1, 1 {
		end := lineBreak.FindIndex(f.rest)
		if end == nil {
			return false
		}
		f.rest = f.rest[end[1]:]
	}
	for ; f.line == n.Line && f.column < n.Column; f.column++ {
		_, size := utf8.DecodeRune(f.rest)
		f.rest = f.rest[size:]
	}
	return f.line == n.Line && f.column == n.Column
}

// isEmpty tells a value that was left out from one that says null.
func isEmpty(n *yaml.Node) bool { return IsNull(n) && n.Value == "" }

// spaced reports whether an entry has the space after its colon, and fails if it has not: {a:b} is the key "a:b".
func (d *Decoder) spaced(mapping, key, value *yaml.Node, path Path) bool {
	name, rest, joined := strings.Cut(key.Value, ":")
	if !joined || key.Style != 0 || mapping.Style&yaml.FlowStyle == 0 || !isEmpty(value) {
		return true
	}
	d.failAt(key.Line, path, "unknown field "+suggest.Quote(key.Value)+"; did you mean "+suggest.Quote(name+": "+rest)+"?")
	return false
}

func (d *Decoder) isStrict(path Path) bool { return d.Lenient != nil && !d.Lenient(path) }

// refuseSplitItem fails [a: 1, b: 2], which is two items where one was meant.
func (d *Decoder) refuseSplitItem(list *yaml.Node, path Path) {
	hasBraces := func(item *yaml.Node) bool {
		return item.Kind != yaml.MappingNode || len(item.Content) != 2 || item.Column != item.Content[0].Column
	}
	if list.Style&yaml.FlowStyle != 0 && len(list.Content) > 1 && !slices.ContainsFunc(list.Content, hasBraces) && d.isStrict(path) {
		d.Fail(path, "each field of %s is an item of its own; put braces round an item, as in [{a: 1, b: 2}]", nameOf(path))
	}
}

// Respelt reports whether the value at path was read as a number or a boolean that
// is written otherwise, as 1.10 and yes are. Where text is wanted, that is a mistake.
func (d *Decoder) Respelt(path Path) bool { return d.respelt[path] }
