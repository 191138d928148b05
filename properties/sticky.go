package properties

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/sim/trace"
)

func stickyInvariants(sticky []Sticky) []Invariant {
	invariants := make([]Invariant, len(sticky))
	for i, s := range sticky {
		what, read := s.Field, s.readField
		guarantee := fmt.Sprintf("Once %s is set, it never changes.", what)
		if s.Condition != "" {
			what, read = s.Condition, s.readCondition
			guarantee = fmt.Sprintf("Once the condition %s is True, it stays, with its first reason and message.", what)
		}
		invariants[i] = Invariant{Name: cmp.Or(s.Name, what+"-stays"), Guarantee: guarantee, Always: stays(what, read)}
	}
	return invariants
}

// stays compares each version with the one before it. read returns "" for what is not set.
func stays(what string, read func(*trace.Object) string) Check {
	return func(s *State) error {
		previous := s.Previous()
		if previous == nil || previous == s.Object {
			return nil
		}
		was, is := read(previous), read(s.Object)
		if was == "" || was == is {
			return nil
		}
		return fmt.Errorf("%s was %s, and became %s", what, was, cmp.Or(is, "unset"))
	}
}

func (s Sticky) readField(o *trace.Object) string {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Fields(), strings.Split(s.Field, ".")...)
	if value == nil || value == "" {
		return ""
	}
	text, _ := json.Marshal(value) // decoded JSON always encodes
	return string(text)
}

func (s Sticky) readCondition(o *trace.Object) string {
	for _, c := range o.Conditions() {
		if c.Type == s.Condition && c.Status == "True" {
			return fmt.Sprintf("True (%s: %q)", c.Reason, c.Message)
		}
	}
	return ""
}
