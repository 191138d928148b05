package live

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

func TestARunThatSharesAClusterSeesItsDependentsAnywhere(t *testing.T) {
	v := newView(Options{}, &runspec.Spec{})
	for _, c := range []struct {
		kind, namespace string
		uid, owner      types.UID
		shown           bool
	}{
		{"ConfigMap", v.namespace, "subject", "", true},
		{"ClusterRole", "", "role", "subject", true},
		{"ConfigMap", "elsewhere", "far", "role", true},
		{"ClusterRole", "", "role", "", true}, // now an orphan
		{"ConfigMap", "elsewhere", "another's", "", false},
		{"ClusterRole", "", "another's role", "another's", false},
		{"Node", "", "node-1", "", true},
		{"CSINode", "", "the node's", "node-1", false},
	} {
		o := &unstructured.Unstructured{}
		o.SetKind(c.kind)
		o.SetNamespace(c.namespace)
		o.SetName(string(c.uid))
		o.SetUID(c.uid)
		if c.owner != "" {
			o.SetOwnerReferences([]metav1.OwnerReference{{UID: c.owner}})
		}
		if got := v.shows(trace.Change{Object: trace.NewObject(o)}); got != c.shown {
			t.Errorf("%s is shown: %t", c.uid, got)
		}
	}
}
