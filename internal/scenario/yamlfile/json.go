package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// A jsonReader turns valid JSON into YAML's nodes. The YAML parser would refuse some of JSON's escapes.
type jsonReader struct {
	data    []byte
	decoder *json.Decoder
	line    int
	counted int64 // how far line has been counted
}

func jsonDocument(data []byte) *yaml.Node {
	r := &jsonReader{data: data, decoder: json.NewDecoder(bytes.NewReader(data)), line: 1}
	r.decoder.UseNumber()
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{r.value()}}
}

func (r *jsonReader) token() json.Token {
	token, _ := r.decoder.Token() // the text is valid
	offset := r.decoder.InputOffset()
	r.line, r.counted = r.line+bytes.Count(r.data[r.counted:offset], []byte("\n")), offset
	return token
}

func (r *jsonReader) value() *yaml.Node {
	token := r.token()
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
		for r.decoder.More() {
			n.Content = append(n.Content, r.value())
		}
		r.token()
	default:
		n.Value = fmt.Sprint(token)
	}
	return n
}
