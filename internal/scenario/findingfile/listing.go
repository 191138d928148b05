package findingfile

import (
	"bytes"
	"regexp"

	"github.com/podsim/podsim/internal/scenario/model"
)

var dataField = regexp.MustCompile(`\b(data|stringData):`)

// Listing returns a generated scenario's file for a log to show, unless it may hold a Secret's values from the target.
func Listing(target *model.Target, file []byte) string {
	if dataField.Match(file) && (bytes.Contains(file, []byte("Secret")) || target.Kind().Kind == "Secret") {
		return "(not shown, since it may hold the data of a Secret)\n"
	}
	return string(file)
}
