package matchers

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim/trace"
)

// A Version is one stored version of an object.
type Version struct {
	Object *trace.Object
	// Phase is the target's for a subject, else status.phase.
	Phase string
}

// GomegaString keeps a failure's message short.
func (v Version) GomegaString() string { return fmt.Sprintf("%s in phase %q", v.Object, v.Phase) }

// History returns every version of the first object that is Kind/name, or of that Kind.
func History(result *scenarios.Result, object string) []Version {
	return historyOf(result, func(e trace.Entry) bool {
		return e.Object != nil && (e.Object.String() == object || e.Object.GroupKind().Kind == object)
	})
}

// subjectHistory follows the first object of the target's kind or, with no target, the first that a step wrote.
func subjectHistory(result *scenarios.Result) []Version {
	if kind := result.Scenario.Target.Kind().Kind; kind != "" {
		return History(result, kind)
	}
	stepping := false
	return historyOf(result, func(e trace.Entry) bool {
		stepping = stepping || e.Type == trace.StepBegan
		return stepping && e.Object != nil && e.Actor == trace.ActorScenario
	})
}

func historyOf(result *scenarios.Result, picks func(trace.Entry) bool) []Version {
	entries := result.Trace.Entries
	first := slices.IndexFunc(entries, picks)
	if first < 0 {
		return nil
	}
	phaseOf := properties.StatusPhase
	if t := result.Scenario.Target; t.Kind() == entries[first].Object.GroupKind() && t.Rules.Phase != nil {
		phaseOf = t.Rules.Phase
	}
	var versions []Version
	for _, entry := range entries[first:] {
		if entry.Object != nil && entry.Object.Meta().UID == entries[first].Object.Meta().UID {
			versions = append(versions, Version{entry.Object, phaseOf(entry.Object)})
		}
	}
	return versions
}

// versionsOf turns whatever a matcher is given into a history, which is not empty.
func versionsOf(actual any) ([]Version, error) {
	var versions []Version
	switch actual := actual.(type) {
	case *scenarios.Result:
		versions = subjectHistory(actual)
	case []Version:
		versions = actual
	case Version:
		versions = []Version{actual}
	case *trace.Object:
		versions = []Version{{actual, properties.StatusPhase(actual)}}
	case runtime.Object:
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(actual)
		if err != nil {
			return nil, err
		}
		return versionsOf(trace.NewObject(&unstructured.Unstructured{Object: fields}))
	default:
		return nil, fmt.Errorf("expected a result, a history or an API object, not a %T", actual)
	}
	if len(versions) == 0 {
		return nil, errors.New("the run has no such object")
	}
	return versions, nil
}
