package upstream

import (
	"regexp"
	"strconv"
)

var yamlErrorText = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)`)

// SplitYAMLError takes the line number out of the text of go-yaml's first error, which has no field for it. The line is
// zero if the text names none, as for an error on line 1. A text of another form is kept, so no cause is lost.
func SplitYAMLError(err error) (line int, cause string) {
	parts := yamlErrorText.FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // It is digits, or empty.
	return line, parts[2]
}
