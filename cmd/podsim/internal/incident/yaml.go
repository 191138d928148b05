package incident

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/upstream"
)

// maxYAMLValues bounds the parser's memory, which is some 200 bytes a value.
const maxYAMLValues = 2_000_000

// maxExpanded bounds the work that aliases can cause. No file without them comes near it.
const maxExpanded = 4 * maxBytes

// A yamlValue is a node of the YAML that begins at file[start].
type yamlValue struct {
	node  *yaml.Node
	file  []byte
	start int
	// expanded adds up the sizes of what has been decoded.
	expanded *int
}

func eachYAML(file []byte, start, end int, visit func(value) error) error {
	text, values := file[start:end], 0
	for _, mark := range []string{",", ":", "-", "?", "[", "{"} { // Each value but the first needs one.
		values += bytes.Count(text, []byte(mark))
	}
	if values > maxYAMLValues {
		return &lineError{lineAt(file, start), "the YAML has too many values; select fewer pods, or use -o json"}
	}
	expanded := new(int)
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		v := yamlValue{&yaml.Node{}, file, start, expanded}
		if err := decoder.Decode(v.node); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return v.invalid(err)
		}
		if err := visit(v.at(v.node.Content[0])); err != nil {
			return err
		}
	}
}

// invalid turns an error of the library into one at a line of the file.
func (v yamlValue) invalid(err error) error {
	line, cause := upstream.SplitYAMLError(err)
	if line == 0 {
		line = max(v.node.Line, 1)
	}
	line += lineAt(v.file, v.start) - 1
	return &lineError{line, "not valid YAML: " + cause + pastedNear(v.file, line)}
}

var pasted = regexp.MustCompile("(?m)(^ *\t)|(\u00a0)|(^ *```)")

// pastedNear names what pasting may have left on or next to the line of an error, since the library's message does not.
func pastedNear(file []byte, line int) string {
	number := 0
	for text := range bytes.Lines(file) {
		if number++; number < line-1 || number > line+1 {
			continue
		}
		groups := pasted.FindSubmatch(text)
		for i, what := range []string{"a tab for indentation", "a no-break space", "a Markdown fence"} {
			if groups != nil && groups[i+1] != nil {
				return fmt.Sprintf("; line %d has %s", number, what)
			}
		}
	}
	return ""
}

func (v yamlValue) at(node *yaml.Node) yamlValue { return yamlValue{node, v.file, v.start, v.expanded} }

func (v yamlValue) line() int { return lineAt(v.file, v.start) + v.node.Line - 1 }

func (v yamlValue) shape() shape {
	switch {
	case v.node.Kind == yaml.MappingNode, v.node.Kind == yaml.AliasNode && v.node.Alias.Kind == yaml.MappingNode:
		return object
	case v.node.Kind == yaml.SequenceNode:
		return array
	case v.node.ShortTag() == "!!null":
		return null
	}
	return scalar
}

func (v yamlValue) fields(names ...string) (map[string]value, error) {
	var all map[string]yaml.Node
	if err := v.node.Decode(&all); err != nil {
		return nil, v.invalid(err)
	}
	fields := map[string]value{}
	for _, name := range names {
		node, ok := all[name]
		if ok && node.Kind == yaml.AliasNode && name == "items" { // Aliases of lists in lists would multiply the work.
			return nil, &lineError{v.at(&node).line(), `"items" may not be an alias`}
		}
		if ok {
			fields[name] = v.at(&node)
		}
	}
	return fields, nil
}

func (v yamlValue) eachItem(visit func(value) error) error {
	for _, item := range v.node.Content {
		if item.Kind == yaml.AliasNode {
			continue // It repeats what has been read.
		}
		if err := visit(v.at(item)); err != nil {
			return err
		}
	}
	return nil
}

func (v yamlValue) decode(into any) error {
	var size int
	if !fits(v.node, &size) {
		return tooLarge(v)
	}
	if *v.expanded += size; *v.expanded > maxExpanded {
		return &lineError{v.line(), fmt.Sprintf("aliases expand past the limit of %d MiB", maxExpanded>>20)}
	}
	var plain any
	if err := v.node.Decode(&plain); err != nil {
		return v.invalid(err)
	}
	data, err := json.Marshal(plain)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err == nil {
		return nil
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		got, _, _ := strings.Cut(wrong.Value, " ")
		if node := findNode(v.node, strings.Split(wrong.Field, "."), yamlTags[got]); node != nil {
			v = v.at(node)
		}
	}
	return mismatch(v.file, v.line(), err)
}

// fits adds up a node's size with its aliases expanded, until that is over the limit. It also keeps as text what JSON
// has no other form for: keys, and times.
func fits(node *yaml.Node, size *int) bool {
	const punctuation = 8
	if *size += len(node.Value) + punctuation; *size > maxPodBytes || node.Alias != nil && !fits(node.Alias, size) {
		return false
	}
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if tag := child.ShortTag(); child.Kind == yaml.ScalarNode && (tag == "!!timestamp" || isKey && tag != "!!merge") {
			child.Tag = "!!str"
		}
		if !fits(child, size) {
			return false
		}
	}
	return true
}

// yamlTags has the tags of each type of JSON.
var yamlTags = map[string][]string{
	"string": {"!!str"}, "number": {"!!int", "!!float"}, "bool": {"!!bool"}, "array": {"!!seq"}, "object": {"!!map"},
}

// findNode returns the first node with one of the tags on a path that does not name items or the keys of maps.
func findNode(node *yaml.Node, path, tags []string) *yaml.Node {
	if len(path) == 0 && slices.Contains(tags, node.ShortTag()) {
		return node
	}
	for i, child := range node.Content {
		rest := path
		if node.Kind == yaml.MappingNode {
			if i%2 == 0 || len(path) > 0 && node.Content[i-1].Value != path[0] {
				continue
			}
			rest = path[min(1, len(path)):]
		}
		if found := findNode(child, rest, tags); found != nil {
			return found
		}
	}
	return nil
}
