package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Error is a cause and its place. Line is zero if the whole file is meant.
type Error struct {
	File  string
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// Parse returns the root of each document that is not empty. Aliases are replaced by what they name.
func Parse(file string, r io.Reader) ([]*yaml.Node, error) {
	data, err := Read(r)
	if err != nil {
		return nil, &Error{File: file, Cause: err.Error()}
	}
	if err := checkSize(file, data); err != nil {
		return nil, err
	}
	documents, err := parseDocuments(file, data)
	if err != nil {
		return nil, err
	}
	var roots []*yaml.Node
	aliases := expander{file: file, anchored: map[*yaml.Node]extent{}}
	for _, document := range documents {
		if _, err := aliases.expand(document, 0); err != nil {
			return nil, err
		}
		if root := document.Content[0]; !IsNull(root) {
			roots = append(roots, root)
		}
	}
	return roots, nil
}

// Read returns a file's text as UTF-8. It stops just past [MaxBytes].
func Read(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
}

func parseDocuments(file string, data []byte) ([]*yaml.Node, error) {
	if json.Valid(data) {
		return []*yaml.Node{jsonDocument(data)}, nil
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			markBareTags(data, documents)
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(file, data, err)
		}
		documents = append(documents, document)
	}
}

var syntaxErrorText = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// lookalikes are what pasting and editors leave in a file, and the parser's errors do not name.
var lookalikes = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`^ *\t`), "is indented with a tab; use spaces"},
	{regexp.MustCompile(`\x{a0}`), "has a no-break space; type a plain one"},
	{regexp.MustCompile("^ *```"), "is a Markdown fence; remove it"},
}

// lookalike describes one on a line, or else beside it: the parser may stop a line early or late.
func lookalike(data []byte, line int) string {
	near, number := map[int][]byte{}, 0
	for text := range bytes.Lines(data) {
		if number++; number >= line-1 && number <= line+1 {
			near[number] = text
		}
	}
	for _, number := range []int{line, line - 1, line + 1} {
		for _, l := range lookalikes {
			if l.pattern.Match(near[number]) {
				return fmt.Sprintf("; line %d %s", number, l.hint)
			}
		}
	}
	return ""
}

func syntaxError(file string, data []byte, err error) error {
	parts := syntaxErrorText.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // the parser leaves out line 1
	line = max(line, 1)
	return &Error{file, line, "not valid YAML: " + parts[2] + lookalike(data, line)}
}

// IsNull reports whether n is null or nothing at all.
func IsNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Lookup returns the value of a key of a mapping, or nil.
func Lookup(n *yaml.Node, key string) *yaml.Node {
	if n.Kind != yaml.MappingNode {
		return nil
	}
	for _, pair := range new(Decoder).Pairs(n, "") {
		if pair.Key == key {
			return pair.Value
		}
	}
	return nil
}

// Text returns the text of a key of a mapping, or "".
func Text(n *yaml.Node, key string) string {
	if value := Lookup(n, key); value != nil && !IsNull(value) {
		return value.Value
	}
	return ""
}
