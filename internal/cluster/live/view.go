package live

import (
	"fmt"
	"math/rand/v2"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster"
	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// A view is the part of a live cluster that one run sees: its trace, its fake kubelet and its stand-ins.
// Runs that share nodes each have their own kubelet and scheduler, which know only of that run's pods.
type view struct {
	namespace string
	nodes     []string
	// alone says that no other run is there, so that whatever is new is this one's.
	alone     bool
	realNodes bool
	// localRights says that the controller may have rights in this namespace only.
	localRights bool
	before      map[types.UID]bool // what was there already
	elsewhere   []string           // the other namespaces that the set-up uses
	// owners are the existing objects in the namespace, and their dependents anywhere else.
	owners map[types.UID]bool
}

func newView(options Options, spec *runspec.Spec) *view {
	v := &view{namespace: fmt.Sprintf("podsim-%08x", rand.Uint32()), alone: runsAlone(options, spec), realNodes: options.Nodes != nil}
	v.localRights = cluster.HasLocalRights(spec)
	v.owners = map[types.UID]bool{}
	for n := range max(1, spec.Nodes) {
		v.nodes = append(v.nodes, runspec.NodeName(n+1))
	}
	for _, o := range spec.Setup {
		if livesElsewhere(o) && !slices.Contains(v.elsewhere, o.GetNamespace()) {
			v.elsewhere = append(v.elsewhere, o.GetNamespace())
		}
	}
	return v
}

// runsAlone reports whether a run could disturb any other, or be disturbed by it.
func runsAlone(options Options, spec *runspec.Spec) bool {
	c := spec.Controller
	// Only a manager that podsim builds can be kept to one namespace.
	unconfined := c != nil && c.Manager == nil
	// A real scheduler shares out the nodes among all runs.
	competes := c != nil && options.RealControlPlane && options.Nodes == nil
	// A CRD can name only one server to convert it.
	converts := slices.ContainsFunc(spec.CRDs, webhooks.Converts)
	return spec.Exclusive || unconfined || competes || converts || slices.ContainsFunc(spec.Setup, isSharedState)
}

func livesElsewhere(o *unstructured.Unstructured) bool {
	return o.GetNamespace() != "" && o.GetNamespace() != metav1.NamespaceDefault
}

// isSharedState reports whether a set-up object lies outside the run's namespace and does more than grant rights.
func isSharedState(o *unstructured.Unstructured) bool {
	kind := o.GroupVersionKind()
	grants := kind.Group == rbacv1.GroupName || kind.Kind == rbacv1.ServiceAccountKind
	// The stand-ins of a run that shares a server would not be shown these.
	schedules := slices.Contains([]string{"PersistentVolume", "CSIDriver", "CSINode", "DeviceClass", "ResourceSlice"}, kind.Kind)
	return !grants && (livesElsewhere(o) || kind.Group == admissionv1.GroupName || schedules || standin.ReplacesDefaultClass(o))
}

// cacheNamespaces confines a manager's cache, unless it has the cluster to itself.
func (v *view) cacheNamespaces() []string {
	switch {
	case !v.alone, v.localRights:
		return []string{v.namespace}
	case v.realNodes: // Such a cluster runs more than the scenario.
		return append([]string{v.namespace}, v.elsewhere...)
	default:
		return nil
	}
}

// exclude hides what the cluster holds already.
func (v *view) exclude(w *changes.Watcher) {
	objects, _ := w.Objects()
	v.before = make(map[types.UID]bool, len(objects))
	for _, o := range objects {
		v.before[o.Meta().UID] = true
	}
}

// shows must see every change, in order.
func (v *view) shows(change trace.Change) bool {
	o, meta := change.Object, change.Object.Meta()
	switch kind := o.GroupKind(); {
	case isMarker(o):
		return false
	case inNamespace(v.namespace)(changes.Stored{Object: o}), v.owners[meta.UID],
		slices.ContainsFunc(meta.OwnerReferences, func(owner metav1.OwnerReference) bool { return v.owners[owner.UID] }):
		if v.owners[meta.UID] = true; change.Type == trace.Deleted {
			delete(v.owners, meta.UID) // or a soak's memory would grow without end
		}
		return true
	case kind == schema.GroupKind{Kind: "Node"} || meta.Namespace == corev1.NamespaceNodeLease:
		return slices.Contains(v.nodes, meta.Name) || v.alone && !v.before[meta.UID]
	case kind == schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}:
		return true
	default:
		isNew := !v.before[meta.UID] && meta.Namespace != metav1.NamespaceSystem
		return v.alone && (isNew || slices.Contains(v.elsewhere, meta.Namespace))
	}
}

// inNamespace selects a namespace, what is in it, and the volumes of its claims.
func inNamespace(name string) func(changes.Stored) bool {
	return func(o changes.Stored) bool {
		switch value := o.Value().(type) {
		case *corev1.Namespace:
			return value.Name == name
		case *corev1.PersistentVolume:
			return value.Spec.ClaimRef != nil && value.Spec.ClaimRef.Namespace == name &&
				value.Name == "pvc-"+string(value.Spec.ClaimRef.UID)
		default:
			return o.Meta().Namespace == name
		}
	}
}
