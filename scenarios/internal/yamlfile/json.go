package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// A jsonReader turns JSON into YAML's nodes. The YAML parser would refuse some of JSON's escapes.
type jsonReader struct {
	file    string
	data    []byte
	decoder *json.Decoder
	line    int
	counted int64 // how far line has been counted
}

func jsonDocuments(file string, data []byte) func() (*yaml.Node, error) {
	r := &jsonReader{file: file, data: data, decoder: json.NewDecoder(bytes.NewReader(data)), line: 1}
	r.decoder.UseNumber()
	return func() (*yaml.Node, error) {
		if len(bytes.TrimSpace(data[r.decoder.InputOffset():])) == 0 {
			return nil, io.EOF
		}
		root, err := r.value(0)
		return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{root}}, err
	}
}

func (r *jsonReader) token() (json.Token, error) {
	token, err := r.decoder.Token()
	offset := r.decoder.InputOffset()
	r.line, r.counted = r.line+bytes.Count(r.data[r.counted:offset], []byte("\n")), offset
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, &Error{r.file, r.line, "not valid JSON: " + err.Error()}
	}
	return token, nil
}

func (r *jsonReader) value(depth int) (*yaml.Node, error) {
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line}
	switch token := token.(type) {
	case nil:
		n.Value = "null"
	case string:
		n.Value, n.Tag, n.Style = token, "!!str", yaml.DoubleQuotedStyle
	case json.Delim:
		if n.Kind = yaml.MappingNode; token == '[' {
			n.Kind = yaml.SequenceNode
		}
		return n, r.content(n, depth)
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, nil
}

func (r *jsonReader) content(n *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return tooDeep(r.file, n.Line)
	}
	for r.decoder.More() {
		child, err := r.value(depth + 1)
		if err != nil {
			return err
		}
		n.Content = append(n.Content, child)
	}
	_, err := r.token()
	return err
}
