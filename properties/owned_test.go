package properties_test

import (
	"bytes"
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim/trace"
)

func (s *testTrace) own(apiVersion, kind, name string, owners ...types.UID) *testTrace {
	references := []any{}
	for _, owner := range owners {
		references = append(references, fields{"uid": string(owner)})
	}
	return s.write(trace.ActorController, trace.NewObject(&unstructured.Unstructured{Object: fields{
		"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name, "uid": name, "ownerReferences": references},
	}}))
}

func (s *testTrace) job(owners ...types.UID) *testTrace {
	return s.own("batch/v1", "Job", "j", owners...)
}

func (s *testTrace) podOfJob(name string) *testTrace {
	return s.write(trace.ActorController, pod(name, "j"))
}

// atTheEnd calls a check on the subject after the last entry.
func (s *testTrace) atTheEnd(check properties.Check) []*properties.Violation {
	return s.mark(trace.Settled).judge(properties.Rules{Invariants: []properties.Invariant{{Name: "end", Eventually: check}}})
}

func TestWhatIsOwned(t *testing.T) {
	subject := func() *testTrace { return newTrace().phases("Running") }
	for name, c := range map[string]struct {
		trace *testTrace
		want  string
	}{
		"directly or not":       {subject().job("w").podOfJob("p"), "[Job/j Pod/p] [Job/j Pod/p]"},
		"another's":             {subject().job("x").podOfJob("p"), "[] []"},
		"shared":                {subject().job("x", "w"), "[Job/j] [Job/j]"},
		"through what has gone": {subject().job("w").podOfJob("p").remove("j"), "[Pod/p] [Job/j Pod/p]"},
		"made after that went":  {subject().job("w").remove("j").podOfJob("p"), "[Pod/p] [Job/j Pod/p]"},
		"seen before its owner": {subject().podOfJob("p").job("w"), "[Pod/p Job/j] [Pod/p Job/j]"},
		"orphaned":              {subject().job("w").podOfJob("p").job(), "[] [Job/j Pod/p]"},
		"an orphan's new pod":   {subject().job("w").job().podOfJob("p"), "[] [Job/j]"},
		"adopted again":         {subject().job("w").job().podOfJob("p").job("w"), "[Job/j Pod/p] [Job/j Pod/p]"},
		"gone before adoption":  {subject().job().podOfJob("p").remove("p").podOfJob("q").job("w"), "[Job/j Pod/q] [Job/j Pod/q]"},
		"in a circle":           {subject().job("w", "p").podOfJob("p").job("p", "w", "j"), "[Job/j Pod/p] [Job/j Pod/p]"},
	} {
		var got string
		c.trace.atTheEnd(func(s *properties.State) error {
			got = fmt.Sprint(s.Owned(), s.AllOwned())
			return nil
		})
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOwnedKeepsSomeKinds(t *testing.T) {
	var got string
	newTrace().phases("Running").job("w").podOfJob("p").own("other.test/v1", "Job", "k", "w").atTheEnd(func(s *properties.State) error {
		got = fmt.Sprint(s.Owned("Job"), s.Owned("Job.batch", "Pod"), s.AllOwned("Job.other.test"), s.Owned("Service"))
		return nil
	})
	if want := "[Job/j Job/k] [Job/j Pod/p] [Job/k] []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestACheckThatAsksAStoredSecretForItsDataIsNotJudged(t *testing.T) {
	readsData := func(s *properties.State) error {
		_, err := s.SecretData(s.Owned("Secret")[0])
		return err
	}
	recorded := newTrace().phases("Running").own("v1", "Secret", "s", "w")
	if found := recorded.atTheEnd(readsData); len(found) > 0 {
		t.Errorf("as it ran: %v", found)
	}
	var file bytes.Buffer
	if err := recorded.Write(&file); err != nil {
		t.Fatal(err)
	}
	read, err := trace.Read("t", &file)
	if err != nil {
		t.Fatal(err)
	}
	if found := (&testTrace{Trace: *read}).atTheEnd(readsData); len(found) != 1 || !found[0].Mistake {
		t.Errorf("as it is stored: %v", found)
	}
}
