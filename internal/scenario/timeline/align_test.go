package timeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/sim/trace"
)

func podAdded(name, generateName, node string) trace.Entry {
	return trace.Entry{Change: trace.Change{Type: trace.Added, Object: trace.NewObject(&corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, GenerateName: generateName, UID: types.UID(name)},
		Spec:       corev1.PodSpec{NodeName: node},
	})}}
}

func fired(kind, object string) trace.Entry {
	return trace.Entry{Change: trace.Change{Type: trace.FaultFired}, Fault: &trace.Fault{Kind: kind, Object: object}}
}

func TestGeneratedNamesAreNoDifference(t *testing.T) {
	run := func(suffix, last string) Run {
		return Run{Entries: []trace.Entry{
			podAdded("web"+suffix, "web", ""), podAdded("db-"+suffix, "", ""), fired("kill", "Pod/web"+suffix), podAdded(last, "", ""),
		}}
	}
	var signs []string
	for _, pair := range (Subjects{}).Align(run("x7k2p", "left"), run("9qqzt", "right")) {
		signs = append(signs, pair.Sign())
	}
	if !slices.Equal(signs, []string{"", "", "", "|"}) {
		t.Errorf("the signs are %q", signs)
	}
}

func TestLongRunsKeepWhereTheyPartAndHowTheyEnd(t *testing.T) {
	run := func(name string) Run {
		loop := slices.Repeat([]trace.Entry{fired("a", ""), fired("b", "")}, 2000)
		return Run{Entries: slices.Concat(loop, []trace.Entry{fired("first-"+name, "")}, loop, []trace.Entry{fired("last-"+name, "")})}
	}
	var lines []string
	for _, pair := range (Subjects{}).Align(run("here"), run("there")) {
		if !pair.Alike {
			lines = append(lines, fmt.Sprint(pair.Here.What, pair.Sign(), pair.There.What))
		}
	}
	if got := strings.Join(lines, " "); got != "first-here|first-there last-here|last-there" {
		t.Errorf("they differ in %s", got)
	}
}

func TestOnlyTheNodesOfTheObjectCountUnlessItWaitsForOne(t *testing.T) {
	for node, want := range map[string][]Tie{
		"n1": {Itself, Foreign, Strikes, Foreign, Shared},
		"":   {Itself, Foreign, Shared, Shared, Shared},
	} {
		entries := []trace.Entry{
			podAdded("mine", "", node), podAdded("other", "", "n2"),
			fired("node/down", "Node/n1"), fired("node/down", "Node/n2"), fired("controller/crash", ""),
		}
		if got := (Subjects{Kind: "Pod"}).Focus(entries, entries[0].Object).Ties; !slices.Equal(got, want) {
			t.Errorf("on the node %q the ties are %v, want %v", node, got, want)
		}
	}
}
