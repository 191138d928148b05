package verbs

import (
	"strings"

	"github.com/podsim/podsim/internal/scenario/selection"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A selfEncoding type has a form that json tags cannot express.
type selfEncoding interface{ flow(yamlfile.Encoder) string }

func encoder() yamlfile.Encoder {
	return yamlfile.Encoder{Special: func(value any) (string, bool) {
		switch value := value.(type) {
		case Selector:
			word, ok := selection.Word(value)
			return yamlfile.Quote(word), ok
		case selfEncoding:
			return value.flow(encoder()), true
		}
		return "", false
	}}
}

// Line returns a step as one line of YAML. Unlike [Step.String], it hides nothing.
func Line(step Step) string {
	var entries []string
	for _, c := range Calls(step) {
		entries = append(entries, c.Verb().Name+": "+encoder().Flow(c.Args()))
	}
	return strings.Join(entries, ", ")
}
