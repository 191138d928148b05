package scaffold

import (
	"bytes"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// block returns a mapping as block YAML. The library misspells some texts, such as one of
// several lines that begins with a tab; then the values are written on one line each.
func block(fields manifest.Fields) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if encoder.Encode(fields) == nil && encoder.Close() == nil && readsAs(text.Bytes(), fields) {
		return text.String()
	}
	var lines strings.Builder
	for _, entry := range (yamlfile.Encoder{}).Entries(fields) {
		lines.WriteString(yamlfile.Quote(entry.Key) + ": " + entry.Text + "\n")
	}
	return lines.String()
}

func readsAs(text []byte, fields manifest.Fields) bool {
	roots, err := yamlfile.Parse("", bytes.NewReader(text))
	if err != nil || len(roots) != 1 {
		return false
	}
	var d yamlfile.Decoder
	read := d.Object(roots[0], "")
	wanted, err := manifest.Decoded(fields)
	return err == nil && d.Err() == nil && manifest.JSON(read) == manifest.JSON(wanted)
}

// stream returns objects as the documents of one file, below a comment.
func stream(comment string, objects []manifest.Object) []byte {
	var text bytes.Buffer
	text.WriteString("# " + oneLine(comment) + "\n")
	for _, o := range objects {
		text.WriteString("---\n" + block(o.Object))
	}
	return text.Bytes()
}

// oneLine keeps a user's text from ending a comment.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
