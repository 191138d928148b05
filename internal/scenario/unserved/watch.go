package unserved

import (
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

// A Note is of the objects that nothing acts on for one reason.
type Note struct {
	// Kind is that of the objects, First names one as Kind/name, and Count says how many there have been.
	Kind  string `json:"kind"`
	First string `json:"first"`
	Count int    `json:"count"`
	// Why says what is missing: "no autoscaler runs".
	Why string `json:"why"`
}

func (n Note) String() string {
	if n.Count > 1 {
		return fmt.Sprintf("nothing acts on %s and %d more: %s", n.First, n.Count-1, n.Why)
	}
	return fmt.Sprintf("nothing acts on %s: %s", n.First, n.Why)
}

// A Cluster says what acts in a run.
type Cluster struct {
	runspec.Capabilities
	// Without names the stand-ins that are turned off.
	Without []string
	CRDs    []*apiextensionsv1.CustomResourceDefinition
	// Subject is the kind that the controller under test is for, if there is one.
	Subject schema.GroupKind
}

// A Watch reads a trace.
type Watch struct {
	cluster Cluster
	notes   []*Note
	// watched holds the existing objects that have been counted.
	watched map[types.UID]*Note
	// served are notes that proved wrong: the controller, a stand-in of the target's or a step plays that part.
	served map[*Note]bool
}

// NewWatch returns one that has read nothing.
func NewWatch(c Cluster) *Watch {
	return &Watch{cluster: c, watched: map[types.UID]*Note{}, served: map[*Note]bool{}}
}

// Observe must be given every entry, in order.
func (w *Watch) Observe(entry *trace.Entry) {
	o := entry.Object
	if o == nil || w.cluster.RealNodes { // Anything may be installed in such a cluster.
		return
	}
	uid := o.Meta().UID
	switch note := w.watched[uid]; {
	case entry.Type == trace.Deleted:
		delete(w.watched, uid)
	case note != nil:
		w.served[note] = w.served[note] || actedOn(entry.Change)
	case o.GroupKind() != w.cluster.Subject:
		if why := w.cluster.whyUnserved(o); why != "" {
			w.watched[uid] = w.count(o, why)
		}
	}
}

func (w *Watch) count(o *trace.Object, why string) *Note {
	kind := o.GroupKind().Kind
	i := slices.IndexFunc(w.notes, func(n *Note) bool { return n.Kind == kind && n.Why == why })
	if i < 0 {
		i, w.notes = len(w.notes), append(w.notes, &Note{Kind: kind, First: o.String(), Why: why})
	}
	w.notes[i].Count++
	return w.notes[i]
}

// actedOn reports whether a write does what was thought to be left undone.
func actedOn(c trace.Change) bool {
	if pod := c.Object.Pod(); pod != nil {
		return pod.Spec.NodeName != ""
	}
	if c.Previous == nil {
		return false
	}
	status, before := c.Object.Fields()["status"], c.Previous.Fields()["status"]
	switch c.Object.GroupKind().String() {
	case "CertificateSigningRequest.certificates.k8s.io": // To approve it is not enough.
		fields, _ := status.(map[string]any)
		return fields["certificate"] != nil
	case "Secret":
		return !lacksToken(c.Object)
	}
	return !reflect.DeepEqual(status, before)
}

// Notes returns them in the order in which their first objects came.
func (w *Watch) Notes() (notes []Note) {
	for _, note := range w.notes {
		if !w.served[note] {
			notes = append(notes, *note)
		}
	}
	return notes
}
