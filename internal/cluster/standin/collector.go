package standin

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
)

// collector is the garbage collector: it follows owner references.
type collector struct {
	*client
	objects *queue             // keyed by UID
	gone    map[types.UID]bool // deleted owners that are still referred to
}

func newCollector(c *client) observer {
	g := &collector{client: c, gone: map[types.UID]bool{}}
	g.objects = c.queue(g.sync)
	return g.observe
}

func (g *collector) visit(uid types.UID) { g.objects.now(key{Name: string(uid)}) }

func deletingWith(o object, finalizer string) bool {
	return o != nil && o.GetDeletionTimestamp() != nil && slices.Contains(o.GetFinalizers(), finalizer)
}

func deletingDependents(o object) bool { return deletingWith(o, metav1.FinalizerDeleteDependents) }

func (g *collector) observe(c change) {
	uid := c.GetUID()
	if len(g.byOwner[uid]) > 0 && (c.gone || (deletingDependents(c.object) && !deletingDependents(c.old))) {
		g.gone[uid] = c.gone
		for _, dependent := range sorted[object](g.byOwner[uid]) {
			g.visit(dependent.GetUID())
		}
	}
	if c.old != nil && (c.gone || !equality.Semantic.DeepEqual(c.old.GetOwnerReferences(), c.GetOwnerReferences())) {
		for _, ref := range c.old.GetOwnerReferences() {
			if len(g.byOwner[ref.UID]) == 0 {
				delete(g.gone, ref.UID)
			}
			if deletingDependents(g.byUID[ref.UID].object) {
				g.visit(ref.UID)
			}
		}
	}
	// What is made for an owner that already waits for its dependents is not noticed until one of the others goes.
	doubtful := func(ref metav1.OwnerReference) bool { return g.cachedOwner(c.object, ref) == nil }
	if !c.gone && (deletingDependents(c.object) && !deletingDependents(c.old) || deletingWith(c.object, metav1.FinalizerOrphanDependents) ||
		slices.ContainsFunc(c.GetOwnerReferences(), doubtful)) {
		g.visit(uid)
	}
}

// cachedOwner returns what ref names. An owner in another namespace counts as absent.
func (g *collector) cachedOwner(dependent object, ref metav1.OwnerReference) object {
	owner, ok := g.byUID[ref.UID]
	if !ok || owner.GetName() != ref.Name || owner.kind.Kind != ref.Kind ||
		(owner.GetNamespace() != "" && owner.GetNamespace() != dependent.GetNamespace()) {
		return nil
	}
	return owner.object
}

func (g *collector) sync(ctx context.Context, k key) error {
	switch o := g.byUID[types.UID(k.Name)].object; {
	case o == nil:
		return nil
	case deletingWith(o, metav1.FinalizerOrphanDependents):
		return g.orphanDependents(ctx, o)
	case deletingDependents(o):
		if blocked, alive := g.blockers(o); blocked {
			for _, dependent := range alive {
				g.visit(dependent.GetUID())
			}
			return nil
		}
		return g.removeFinalizer(ctx, o, metav1.FinalizerDeleteDependents)
	case g.terminating(o):
		return nil
	default:
		return g.collect(ctx, o)
	}
}

func (g *collector) orphanDependents(ctx context.Context, owner object) error {
	for _, dependent := range sorted[object](g.byOwner[owner.GetUID()]) {
		if err := g.disown(ctx, dependent, owner.GetUID()); err != nil {
			return err
		}
	}
	return g.removeFinalizer(ctx, owner, metav1.FinalizerOrphanDependents)
}

// blockers reports whether any dependent holds up owner's deletion, and returns those that have yet to be deleted.
func (g *collector) blockers(owner object) (blocked bool, alive []object) {
	found := map[types.UID]object{}
	for uid, dependent := range g.byOwner[owner.GetUID()] {
		for _, ref := range dependent.GetOwnerReferences() {
			if ref.UID == owner.GetUID() && ptr.Deref(ref.BlockOwnerDeletion, false) {
				if blocked = true; !g.terminating(dependent) {
					found[uid] = dependent
				}
			}
		}
	}
	return blocked, sorted[object](found)
}

// collect deletes o if none of its owners wants it, and otherwise drops its references to those that don't.
func (g *collector) collect(ctx context.Context, o object) error {
	var solid []metav1.OwnerReference
	awaited := false
	for _, ref := range o.GetOwnerReferences() {
		exists, waits, err := g.lookUpOwner(ctx, o, ref)
		if err != nil {
			return err
		}
		if exists && !waits {
			solid = append(solid, ref)
		}
		awaited = awaited || waits
	}
	switch {
	case len(solid) == len(o.GetOwnerReferences()):
		return nil
	case len(solid) > 0:
		return g.setOwners(ctx, o, solid)
	}
	policy := metav1.DeletePropagationBackground
	switch dependents := sorted[object](g.byOwner[o.GetUID()]); {
	case awaited && len(dependents) > 0:
		policy = metav1.DeletePropagationForeground
		if slices.ContainsFunc(dependents, deletingDependents) {
			if err := g.unblockOwners(ctx, o); err != nil {
				return err
			}
			o = g.byUID[o.GetUID()].object
		}
	case slices.Contains(o.GetFinalizers(), metav1.FinalizerOrphanDependents):
		policy = metav1.DeletePropagationOrphan
	case slices.Contains(o.GetFinalizers(), metav1.FinalizerDeleteDependents):
		policy = metav1.DeletePropagationForeground
	}
	// The version guards against an owner that was added, or an orphaning, that the cache has yet to show.
	return g.delete(ctx, o, metav1.DeleteOptions{
		PropagationPolicy: &policy, Preconditions: &metav1.Preconditions{ResourceVersion: ptr.To(o.GetResourceVersion())},
	})
}

// unblockOwners breaks what may be a cycle of objects that each wait for the next.
func (g *collector) unblockOwners(ctx context.Context, o object) error {
	refs := slices.Clone(o.GetOwnerReferences())
	for i := range refs {
		if refs[i].BlockOwnerDeletion != nil {
			refs[i].BlockOwnerDeletion = ptr.To(false)
		}
	}
	return g.setOwners(ctx, o, refs)
}

// lookUpOwner asks the API server before it calls an owner absent, since the cache may be behind.
// A reference that cannot be resolved at all protects its holder, as in a real cluster.
func (g *collector) lookUpOwner(ctx context.Context, dependent object, ref metav1.OwnerReference) (exists, waits bool, err error) {
	if owner := g.cachedOwner(dependent, ref); owner != nil {
		return true, deletingDependents(owner), nil
	}
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	mapping, err := g.plane.clients.Mapper.RESTMapping(kind.GroupKind(), kind.Version)
	switch {
	case meta.IsNoMatchError(err):
		return !g.gone[ref.UID], false, nil
	case err != nil:
		return false, false, err
	case mapping.Scope.Name() == meta.RESTScopeNameNamespace && dependent.GetNamespace() == "":
		return true, false, nil
	case g.gone[ref.UID]:
		return false, false, nil
	}
	resource, err := g.resource(kind, dependent.GetNamespace())
	if err != nil {
		return false, false, err
	}
	owner, err := resource.Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, false, nil
	}
	if err != nil || owner.GetUID() != ref.UID {
		return false, false, err
	}
	return true, deletingDependents(owner), nil
}
