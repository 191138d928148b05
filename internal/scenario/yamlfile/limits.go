package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on one file.
const (
	MaxBytes = 16 << 20
	// MaxSeparators bounds how many values there can be. Each takes some hundred bytes once parsed, however short its text.
	MaxSeparators = 1_000_000
	// MaxAliased is how much aliases may add to a file once they are expanded,
	// counting each value as its text and valueCost.
	MaxAliased = 16 << 20
	MaxDepth   = 200
	// MaxPathBytes bounds the lengths of all values' paths together. A long key is paid for by every value below it.
	MaxPathBytes = 256 << 20
	// MaxErrors is how many mistakes of one document are listed.
	MaxErrors = 100

	valueCost = 16
)

// checkSize refuses a file before it is parsed, since the parser cannot be stopped half way.
func checkSize(file string, data []byte) error {
	if len(data) > MaxBytes {
		return &Error{file, 1, fmt.Sprintf("the file is over the limit of %d MiB", MaxBytes>>20)}
	}
	line, separators := 1, 0
	for i, b := range data {
		switch b {
		case '\n':
			line++
		case ',', '[', '{':
			separators++
		case '-', ':', '?':
			if i+1 < len(data) && !isAlphanumeric(data[i+1]) {
				separators++
			}
		}
		if separators > MaxSeparators {
			return &Error{file, line, fmt.Sprintf("the file is over the limit of %d values; split it", MaxSeparators)}
		}
	}
	return nil
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// An extent is how large and how deep a value is with its aliases expanded.
type extent struct {
	size, depth int
	// values counts those at and below it, and pathBytes adds up their paths from it.
	values, pathBytes int
}

// An expander replaces aliases by what they name, within the limits.
type expander struct {
	file     string
	anchored map[*yaml.Node]extent
	aliased  int
}

func (e *expander) expand(n *yaml.Node, depth int) (extent, error) {
	total := extent{size: valueCost + len(n.Value), values: 1}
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
		total.size, total.depth = total.size+part.size, max(total.depth, part.depth+1)
		switch {
		case n.Kind != yaml.MappingNode:
			total.add(part, len(".0"))
		case i%2 == 1:
			total.add(part, len(".")+len(n.Content[i-1].Value))
		}
		if total.pathBytes > MaxPathBytes {
			return total, &Error{e.file, n.Line, fmt.Sprintf("the paths of the values add up past the limit of %d MiB", MaxPathBytes>>20)}
		}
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

func (e *extent) add(part extent, keyLength int) {
	e.values += part.values
	e.pathBytes += part.pathBytes + part.values*keyLength
}
