package scenarios

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"

	"github.com/podsim/podsim/scenarios/internal/yamlfile"
)

// Verb returns the step's verb as files spell it, or "" if it has none.
func (s Step) Verb() string {
	if verbs := s.verbs(); len(verbs) > 0 {
		return verbs[0]
	}
	return ""
}

func (s *Step) verbs() []string {
	var verbs []string
	for _, field := range yamlfile.FieldsOf(stepType) {
		if !reflect.ValueOf(s).Elem().FieldByIndex(field.Index).IsNil() {
			verbs = append(verbs, field.Name)
		}
	}
	return verbs
}

// String returns the step as one line of YAML, such as "oomKill: {pod: Pod/a}".
// It leaves out the values of what the step itself shows to be a Secret.
func (s Step) String() string { return secrets(nil).hideInStep(s, false, namesSecret).line() }

func (s Step) line() string {
	mapping := flowEncoder().Flow(s)
	return mapping[1 : len(mapping)-1]
}

// String returns the selector's shortest spelling, and "" for nil.
func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	if word, ok := s.word(); ok {
		return word
	}
	return flowEncoder().Flow(s)
}

func (s *Selector) word() (string, bool) {
	switch {
	case s.Bound != "":
		return s.Bound, true
	case !looksLikeKind(s.Kind) || s.Namespace != "" || s.Labels != nil || s.Nth != 0 || strings.Contains(s.Kind+s.Name, "/"):
		return "", false
	case s.Name == "":
		return s.Kind, true
	}
	return s.Kind + "/" + s.Name, true
}

func flowEncoder() yamlfile.Encoder { return yamlfile.Encoder{Special: encodeSpecial} }

func encodeSpecial(value any) (string, bool) {
	switch e := flowEncoder(); value := value.(type) {
	case Selector:
		word, ok := value.word()
		return yamlfile.Quote(word), ok
	case Do:
		return yamlfile.Mapping(append(e.Entries(value), e.Entries(value.Args)...)), true
	case Apply:
		switch {
		case value.File != "":
			return e.Flow(Fields{"file": value.File}), true
		case len(value.Objects) == 1:
			return e.Flow(value.Objects[0]), true
		}
		return e.Flow(value.Objects), true
	}
	return "", false
}

// YAML returns the scenario as a file, one step a line. Objects that were read
// from other files are written out, so that it stands alone. It fails if the
// scenario is not valid.
func (s *Scenario) YAML() ([]byte, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	var file bytes.Buffer
	top := scenarioFile{header{APIVersion, "Scenario"}, *s}
	top.Pods, top.Steps = nil, nil
	for _, entry := range flowEncoder().Entries(top) {
		if entry.Key != "steps" {
			fmt.Fprintf(&file, "%s: %s\n", entry.Key, entry.Text)
		}
	}
	if len(s.Pods) > 0 {
		file.WriteString("pods:\n")
	}
	for _, script := range s.Pods {
		writeItem(&file, flowEncoder().Entries(script))
	}
	file.WriteString("steps:\n")
	for _, step := range s.Steps {
		if step.Apply != nil {
			step.Apply = &Apply{Objects: step.Apply.Objects}
		}
		writeItem(&file, flowEncoder().Entries(step))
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
