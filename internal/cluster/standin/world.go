package standin

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/upstream"
)

// object is a stored version of anything. It is shared, so it is copied before it is changed.
type object = metav1.Object

type key = types.NamespacedName

func keyOf(o object) key { return key{Namespace: o.GetNamespace(), Name: o.GetName()} }

// scope is one kind in one namespace.
type scope struct {
	kind      schema.GroupKind
	namespace string
}

// entry is an object with its kind, which typed objects do not carry.
type entry struct {
	kind schema.GroupVersionKind
	object
}

// index files objects by name under some key, and forgets keys that become empty.
type index[K, N comparable] map[K]map[N]object

func (x index[K, N]) put(k K, name N, o object) {
	if x[k] == nil {
		x[k] = map[N]object{}
	}
	x[k][name] = o
}

func (x index[K, N]) remove(k K, name N) {
	delete(x[k], name)
	if len(x[k]) == 0 {
		delete(x, k)
	}
}

// world is the cache that all stand-ins share.
type world struct {
	byUID       map[types.UID]entry
	byName      index[scope, string]
	unclaimed   index[scope, string] // objects that no controller owns
	byOwner     index[types.UID, types.UID]
	byNamespace index[string, types.UID]
	podsByNode  index[string, types.UID]
	// deleted holds what a stand-in has deleted, since a lagging cache still shows it as alive.
	deleted map[types.UID]bool
}

func newWorld() *world {
	return &world{
		byUID:       map[types.UID]entry{},
		byName:      index[scope, string]{},
		unclaimed:   index[scope, string]{},
		byOwner:     index[types.UID, types.UID]{},
		byNamespace: index[string, types.UID]{},
		podsByNode:  index[string, types.UID]{},
		deleted:     map[types.UID]bool{},
	}
}

func (w *world) add(e entry) {
	uid, in := e.GetUID(), scope{e.kind.GroupKind(), e.GetNamespace()}
	w.byUID[uid] = e
	w.byName.put(in, e.GetName(), e.object)
	w.byNamespace.put(in.namespace, uid, e.object)
	if metav1.GetControllerOfNoCopy(e) == nil {
		w.unclaimed.put(in, e.GetName(), e.object)
	}
	for _, owner := range e.GetOwnerReferences() {
		w.byOwner.put(owner.UID, uid, e.object)
	}
	if pod, ok := e.object.(*corev1.Pod); ok && pod.Spec.NodeName != "" {
		w.podsByNode.put(pod.Spec.NodeName, uid, pod)
	}
}

func (w *world) remove(e entry) {
	uid, in := e.GetUID(), scope{e.kind.GroupKind(), e.GetNamespace()}
	delete(w.byUID, uid)
	w.byName.remove(in, e.GetName())
	w.byNamespace.remove(in.namespace, uid)
	w.unclaimed.remove(in, e.GetName())
	for _, owner := range e.GetOwnerReferences() {
		w.byOwner.remove(owner.UID, uid)
	}
	if pod, ok := e.object.(*corev1.Pod); ok {
		w.podsByNode.remove(pod.Spec.NodeName, uid)
	}
}

// terminating reports whether o has been asked to go.
func (w *world) terminating(o object) bool {
	return o.GetDeletionTimestamp() != nil || w.deleted[o.GetUID()]
}

// get returns the T of that name, or nil.
func get[T object](w *world, namespace, name string) T {
	var found T
	found, _ = w.byName[scope{kindOf(found).GroupKind(), namespace}][name].(T)
	return found
}

// list returns the Ts of a namespace, by name.
func list[T object](w *world, namespace string) []T {
	var none T
	return sorted[T](w.byName[scope{kindOf(none).GroupKind(), namespace}])
}

// sorted returns the Ts among objects in an order that does not depend on the map's.
func sorted[T object, K comparable](objects map[K]object) []T {
	return sortedWhere(objects, func(T) bool { return true })
}

// sortedWhere is sorted for those that pass a test.
func sortedWhere[T object, K comparable](objects map[K]object, test func(T) bool) []T {
	var found []T
	for o := range maps.Values(objects) {
		if t, ok := o.(T); ok && test(t) {
			found = append(found, t)
		}
	}
	slices.SortFunc(found, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()),
			cmp.Compare(a.GetUID(), b.GetUID()))
	})
	return found
}

// version orders the stored versions of everything on one API server.
func version(o object) uint64 {
	return upstream.Revision(o.GetResourceVersion())
}

func byAge[T object](a, b T) int {
	return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
}

func byName[T object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }
