package properties

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/fieldpath"
	"github.com/podsim/podsim/sim/trace"
)

func stickyInvariants(sticky []Sticky) []Invariant {
	invariants := make([]Invariant, len(sticky))
	for i, s := range sticky {
		if s.Condition != "" {
			invariants[i] = stickyCondition(s.Condition, cmp.Or(s.Status, metav1.ConditionTrue))
		} else {
			invariants[i] = stickyField(s.Field)
		}
		invariants[i].Name = cmp.Or(s.Name, invariants[i].Name)
	}
	return invariants
}

func stickyField(field string) Invariant {
	path, err := fieldpath.Parse(field)
	if err != nil {
		return Invariant{Name: field + "-stays", Always: func(*State) error { return mistake{err} }}
	}
	what := path.String()
	read := func(o *trace.Object) string {
		values := path.Values(o.Fields())
		if len(values) == 0 || values[0] == "" {
			return ""
		}
		text, _ := json.Marshal(values[0]) // decoded JSON always encodes
		return string(text)
	}
	return Invariant{Name: what + "-stays", Guarantee: fmt.Sprintf("Once %s is set, it never changes.", what), Always: stays(what, read)}
}

func stickyCondition(kind string, status metav1.ConditionStatus) Invariant {
	read := func(o *trace.Object) string {
		for _, c := range o.Conditions() {
			if c.Type == kind && strings.EqualFold(c.Status, string(status)) {
				return fmt.Sprintf("%s (%s: %q)", status, c.Reason, c.Message)
			}
		}
		return ""
	}
	name := kind + "-stays"
	if status != metav1.ConditionTrue {
		name += "-" + string(status)
	}
	guarantee := fmt.Sprintf("Once the condition %s is %s, it stays, with its first reason and message.", kind, status)
	return Invariant{Name: name, Guarantee: guarantee, Always: stays(kind, read)}
}

// stays compares each version with the one before it. read returns "" for what is not set.
func stays(what string, read func(*trace.Object) string) Check {
	return func(s *State) error {
		previous := s.Previous()
		if previous == nil || previous == s.Object {
			return nil
		}
		was, is := read(previous), read(s.Object)
		switch {
		case was == "" || was == is:
			return nil
		case s.Object.GroupKind().String() == "Secret":
			return fmt.Errorf("%s changed", what)
		}
		return fmt.Errorf("%s was %s, and became %s", what, was, cmp.Or(is, "unset"))
	}
}
