package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Limits on one file.
const (
	MaxBytes = 16 << 20
	// MaxAliased is how much aliases may add to a file once they are expanded,
	// counting each value as its text and valueCost.
	MaxAliased = 16 << 20
	MaxDepth   = 200

	valueCost = 16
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
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, &Error{File: file, Cause: err.Error()}
	}
	if len(data) > MaxBytes {
		return nil, &Error{file, 1, fmt.Sprintf("the file is over the limit of %d MiB", MaxBytes>>20)}
	}
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	aliases := expander{file: file, anchored: map[*yaml.Node]extent{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, syntaxError(file, data, err)
		}
		if _, err := aliases.expand(&document, 0); err != nil {
			return nil, err
		}
		if root := document.Content[0]; !IsNull(root) {
			roots = append(roots, root)
		}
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

// An extent is how large and how deep a value is with its aliases expanded.
type extent struct{ size, depth int }

type expander struct {
	file     string
	anchored map[*yaml.Node]extent
	aliased  int
}

func (e *expander) expand(n *yaml.Node, depth int) (extent, error) {
	total := extent{size: valueCost + len(n.Value)}
	if n.Kind == yaml.AliasNode {
		var complete bool
		if total, complete = e.anchored[n.Alias]; !complete {
			return total, &Error{e.file, n.Line, fmt.Sprintf("the alias *%s contains itself", n.Value)}
		}
		if e.aliased += total.size; e.aliased > MaxAliased {
			return total, &Error{e.file, n.Line, fmt.Sprintf("aliases expand past the limit of %d MiB", MaxAliased>>20)}
		}
	}
	if depth+total.depth > MaxDepth {
		return total, &Error{e.file, n.Line, fmt.Sprintf("values nest past the limit of %d levels", MaxDepth)}
	}
	for i, child := range n.Content {
		part, err := e.expand(child, depth+1)
		if err != nil {
			return total, err
		}
		total = extent{total.size + part.size, max(total.depth, part.depth+1)}
		if child.Kind == yaml.AliasNode {
			used := *child.Alias
			used.Line = child.Line
			n.Content[i] = &used
		}
	}
	if n.Anchor != "" {
		e.anchored[n] = total
	}
	return total, nil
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
