package incident

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/scenarios"
)

const (
	lineWidth = 110
	indent    = 2
	preface   = "Made by podsim import. A status does not tell its causes: these are a guess that gives the same status."
)

// render writes the scenario for reading: long steps are unfolded, and a comment says what each pod misses.
func render(s *scenarios.Scenario, parts []*part) ([]byte, error) {
	compact, err := s.YAML()
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(compact, &document); err != nil {
		return nil, err
	}
	root := document.Content[0]
	unfold(root, 0)
	root.HeadComment = preface
	steps := root.Content[len(root.Content)-1].Content
	for _, p := range parts {
		if len(parts) > 1 {
			steps[p.firstStep].HeadComment = "Pod " + oneLine(fullName(p.incident))
		}
		if last := steps[p.firstStep+p.opening()+len(p.after)-1]; len(p.misses) > 0 {
			last.HeadComment = "Not reproduced:"
			for _, miss := range p.misses {
				last.HeadComment += "\n- " + oneLine(miss)
			}
		}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indent)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	return text.Bytes(), encoder.Close()
}

// oneLine keeps a pod's text inside its comment.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// unfold puts each collection that is too long for its line into block style.
func unfold(n *yaml.Node, column int) {
	if n.Kind == yaml.MappingNode {
		leadWithName(n)
	}
	if n.Kind != yaml.ScalarNode && column+width(n) > lineWidth {
		n.Style &^= yaml.FlowStyle
	}
	margin := column
	for i, child := range n.Content {
		if n.Style&yaml.FlowStyle != 0 {
			margin = -lineWidth // all of it fits
		}
		if n.Kind == yaml.MappingNode && i%2 == 1 && margin+indent+width(n.Content[i-1])+width(child) > lineWidth {
			child.Style &^= yaml.FlowStyle
		}
		unfold(child, margin+indent)
	}
}

// leadWithName moves the key that tells a list's items apart to the front.
func leadWithName(mapping *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == "name" && mapping.Content[0].Value != "apiVersion" {
			mapping.Content = slices.Concat(mapping.Content[i:i+2], mapping.Content[:i], mapping.Content[i+2:])
		}
	}
}

// width is about how long a node is on one line.
func width(n *yaml.Node) int {
	const punctuation = 2
	total := len(n.Value) + punctuation
	for _, child := range n.Content {
		total += width(child)
	}
	return total
}
