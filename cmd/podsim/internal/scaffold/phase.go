package scaffold

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/gosource"
)

// A phase is where a kind says how it is doing. Its fields are empty if that is unknown.
type phase struct {
	// Source says where in words, and CEL gives it, or "" for an object that has none yet.
	Source, CEL string
	// Values are all that it may be, if they are known.
	Values []string
}

// readyLike are types of condition that sum an object up, with the likeliest first.
var readyLike = []string{"Ready", "Available", "Succeeded", "Healthy", "Reconciled", "Synced"}

var (
	conditionColumn = regexp.MustCompile(`^\.status\.conditions\[\?\(@\.type ?== ?["'](\w+)["']\)\]`)
	fieldColumn     = regexp.MustCompile(`^\.status\.([a-zA-Z]\w*)$`)
	phaseHeading    = regexp.MustCompile(`(?i)(^|[ _-])(phase|state|status)$`)
)

func phaseOf(version *apiextensionsv1.CustomResourceDefinitionVersion, program *gosource.Program) phase {
	root := version.Schema.OpenAPIV3Schema
	status, declared := root.Properties["status"]
	// Where the schema leaves the status open, only the source can tell its fields.
	open := ptr.Deref(status.XPreserveUnknownFields, false) || !declared && ptr.Deref(root.XPreserveUnknownFields, false)
	for _, name := range []string{"phase", "state"} {
		if field := status.Properties[name]; field.Type == "string" || open && len(status.Properties) == 0 && program.HasField(name) {
			return fieldPhase(name, &field)
		}
	}
	var printed, listed []string
	var printedField string
	for _, column := range version.AdditionalPrinterColumns {
		if parts := conditionColumn.FindStringSubmatch(column.JSONPath); parts != nil {
			printed = append(printed, parts[1])
		} else if parts := fieldColumn.FindStringSubmatch(column.JSONPath); parts != nil && phaseHeading.MatchString(column.Name) {
			if printedField == "" && (status.Properties[parts[1]].Type == "string" || open && column.Type == "string") {
				printedField = parts[1]
			}
		}
	}
	hasConditions := open
	if items := status.Properties["conditions"].Items; items != nil && items.Schema != nil {
		fields := items.Schema.Properties
		hasConditions = len(fields) == 0 || fields["type"].Type == "string" && fields["status"].Type == "string"
		listed = enumOf(new(fields["type"]))
	}
	among := func(isUsed func(string) bool) string {
		if at := slices.IndexFunc(readyLike, isUsed); at >= 0 && hasConditions {
			return readyLike[at]
		}
		return ""
	}
	if name := among(func(name string) bool { return slices.Contains(printed, name) }); name != "" {
		return conditionPhase(name)
	}
	if printedField != "" {
		return fieldPhase(printedField, new(status.Properties[printedField]))
	}
	if name := among(func(name string) bool {
		return slices.Contains(listed, name) || listed == nil && program.NamesCondition(name)
	}); name != "" {
		return conditionPhase(name)
	}
	return phase{}
}

func fieldPhase(name string, field *apiextensionsv1.JSONSchemaProps) phase {
	return phase{Source: "status." + name, CEL: "object.?status.?" + name + ".orValue('')", Values: enumOf(field)}
}

func conditionPhase(name string) phase {
	values := []string{name, "Not" + name}
	choice := fmt.Sprintf("c.status == 'True' ? '%s' : 'Not%[1]s'", name)
	if name == "Succeeded" { // Unknown means that it is under way, and False that it has failed.
		values = []string{"Running", "Succeeded", "Failed"}
		choice = "c.status == 'True' ? 'Succeeded' : c.status == 'False' ? 'Failed' : 'Running'"
	}
	return phase{
		Source: "the condition " + name, Values: values,
		CEL: fmt.Sprintf("object.?status.?conditions.orValue([]).filter(c, c.type == '%s').map(c, %s)[?0].orValue('')", name, choice),
	}
}

func enumOf(field *apiextensionsv1.JSONSchemaProps) (values []string) {
	for _, value := range field.Enum {
		var text string
		if json.Unmarshal(value.Raw, &text) == nil && text != "" {
			values = append(values, text)
		}
	}
	return values
}
