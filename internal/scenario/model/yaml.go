package model

import (
	"bytes"
	"fmt"

	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// APIVersion is the apiVersion of Scenario and Target files.
const APIVersion = "podsim/v1"

// YAML returns the scenario as a file, one step a line. Objects that were read
// from other files are written out, so that it stands alone. It fails if the
// scenario is not valid.
func (s *Scenario) YAML() ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	var file bytes.Buffer
	fmt.Fprintf(&file, "apiVersion: %s\nkind: Scenario\n", APIVersion)
	var encoder yamlfile.Encoder
	top := *s
	top.Pods, top.Steps = nil, nil
	for _, entry := range encoder.Entries(top) {
		if entry.Key != "steps" {
			fmt.Fprintf(&file, "%s: %s\n", entry.Key, entry.Text)
		}
	}
	if len(s.Pods) > 0 {
		file.WriteString("pods:\n")
	}
	for _, script := range s.Pods {
		writeItem(&file, encoder.Entries(script))
	}
	file.WriteString("steps:\n")
	for _, step := range s.Steps {
		file.WriteString("  - " + verbs.Line(verbs.Inlined(step)) + "\n")
	}
	return file.Bytes(), nil
}

// writeItem writes a mapping as an item of a list, one entry a line.
func writeItem(file *bytes.Buffer, entries []yamlfile.Entry) {
	if len(entries) == 0 {
		file.WriteString("  - {}\n")
	}
	margin := "  - "
	for _, entry := range entries {
		fmt.Fprintf(file, "%s%s: %s\n", margin, entry.Key, entry.Text)
		margin = "    "
	}
}
