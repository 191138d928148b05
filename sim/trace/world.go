package trace

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// A World is the objects of a cluster at one point of a trace. Lists come in
// order of creation. The zero World is empty and ready for use.
type World struct {
	byUID  map[types.UID]*life
	byName map[identity]*life
	byKind map[schema.GroupKind][]*life // existing objects only
	// dependents holds whatever has ever named a UID as its owner.
	dependents map[types.UID][]*life
	born       int
}

type identity struct {
	kind schema.GroupKind
	key  types.NamespacedName
}

// life is one object from creation to deletion.
type life struct {
	latest *Object
	order  int
	gone   bool
	owners []types.UID // past and present
	// ancestors have each owned it at some time, directly or not. An owner's owner of another time is not among them.
	ancestors []types.UID
}

// Apply moves the world past one change.
func (w *World) Apply(c Change) {
	if c.Object == nil {
		return
	}
	meta := c.Object.Meta()
	l := w.byUID[meta.UID]
	if l == nil {
		l = w.add(c.Object)
	}
	gainsOwner := false
	for _, ref := range meta.OwnerReferences {
		gainsOwner = gainsOwner || l.latest == nil || !stillOwns(ref.UID, l)
		if !slices.Contains(l.owners, ref.UID) {
			l.owners = append(l.owners, ref.UID)
			w.dependents[ref.UID] = append(w.dependents[ref.UID], l)
		}
	}
	if l.latest = c.Object; gainsOwner {
		w.noteAncestors(l)
	}
	if c.Type == Deleted {
		w.remove(l)
	}
}

// noteAncestors gives an object, and all that it owns, those that own it now.
func (w *World) noteAncestors(l *life) {
	uid := l.latest.Meta().UID
	var heirs []*life
	if len(w.dependents[uid]) > 0 {
		heirs = slices.DeleteFunc(w.descendants(uid, stillOwns), func(d *life) bool { return d.gone })
	}
	heirs = append(heirs, l)
	above := []*life{l}
	for i := 0; i < len(above); i++ {
		for _, ref := range above[i].latest.Meta().OwnerReferences {
			for _, heir := range heirs {
				if !slices.Contains(heir.ancestors, ref.UID) {
					heir.ancestors = append(heir.ancestors, ref.UID)
				}
			}
			if owner := w.byUID[ref.UID]; owner != nil && !slices.Contains(above, owner) {
				above = append(above, owner)
			}
		}
	}
}

func (w *World) add(o *Object) *life {
	if w.byUID == nil {
		w.byUID = map[types.UID]*life{}
		w.byName = map[identity]*life{}
		w.byKind = map[schema.GroupKind][]*life{}
		w.dependents = map[types.UID][]*life{}
	}
	w.born++
	l := &life{order: w.born}
	kind := o.GroupKind()
	w.byUID[o.Meta().UID] = l
	w.byName[identity{kind, o.Key()}] = l
	w.byKind[kind] = append(w.byKind[kind], l)
	return l
}

func (w *World) remove(l *life) {
	l.gone = true
	kind := l.latest.GroupKind()
	if id := (identity{kind, l.latest.Key()}); w.byName[id] == l {
		delete(w.byName, id)
	}
	if i, found := slices.BinarySearchFunc(w.byKind[kind], l, byOrder); found {
		w.byKind[kind] = slices.Delete(w.byKind[kind], i, i+1)
	}
}

func byOrder(a, b *life) int { return a.order - b.order }

// Get returns the existing object of that kind and name, or nil.
func (w *World) Get(kind schema.GroupKind, key types.NamespacedName) *Object {
	if l := w.byName[identity{kind, key}]; l != nil {
		return l.latest
	}
	return nil
}

// Last returns the latest version of an object, nil if there never was one,
// and whether it still exists.
func (w *World) Last(uid types.UID) (o *Object, exists bool) {
	if l := w.byUID[uid]; l != nil {
		return l.latest, !l.gone
	}
	return nil, false
}

// List returns the existing objects of a kind.
func (w *World) List(kind schema.GroupKind) []*Object { return latest(w.byKind[kind]) }

// Owned returns the existing objects that owner owns, directly or not.
func (w *World) Owned(owner types.UID) []*Object {
	return latest(slices.DeleteFunc(w.descendants(owner, stillOwns), func(l *life) bool { return l.gone }))
}

// EverOwned returns the latest version of all that owner has ever owned,
// directly or not.
func (w *World) EverOwned(owner types.UID) []*Object {
	linked := w.descendants(owner, func(types.UID, *life) bool { return true })
	return latest(slices.DeleteFunc(linked, func(l *life) bool { return !slices.Contains(l.ancestors, owner) }))
}

func stillOwns(owner types.UID, l *life) bool {
	for _, ref := range l.latest.Meta().OwnerReferences {
		if ref.UID == owner {
			return true
		}
	}
	return false
}

func (w *World) descendants(root types.UID, owns func(types.UID, *life) bool) []*life {
	var found []*life
	seen := map[*life]bool{w.byUID[root]: true}
	for owners := []types.UID{root}; len(owners) > 0; owners = owners[1:] {
		for _, l := range w.dependents[owners[0]] {
			if !seen[l] && owns(owners[0], l) {
				seen[l] = true
				found = append(found, l)
				owners = append(owners, l.latest.Meta().UID)
			}
		}
	}
	slices.SortFunc(found, byOrder)
	return found
}

// Owners returns all that have ever owned an object, directly or not, nearest first.
func (w *World) Owners(uid types.UID) []types.UID {
	found := []types.UID{uid}
	for i := 0; i < len(found); i++ {
		l := w.byUID[found[i]]
		if l == nil {
			continue
		}
		for _, owner := range l.owners {
			if !slices.Contains(found, owner) {
				found = append(found, owner)
			}
		}
	}
	return found[1:]
}

// Prune forgets deleted objects that no existing object owns or is owned by.
// It keeps the memory of a long run bounded.
func (w *World) Prune() {
	needed := map[types.UID]bool{}
	for uid, l := range w.byUID {
		for _, owner := range w.Owners(uid) {
			_, ownerExists := w.Last(owner)
			needed[uid] = needed[uid] || ownerExists
			needed[owner] = needed[owner] || !l.gone
		}
	}
	for uid, l := range w.byUID {
		if l.gone && !needed[uid] {
			w.forget(uid, l)
		}
	}
}

func (w *World) forget(uid types.UID, l *life) {
	delete(w.byUID, uid)
	for _, owner := range l.owners {
		w.dependents[owner] = slices.DeleteFunc(w.dependents[owner], func(d *life) bool { return d == l })
		if len(w.dependents[owner]) == 0 {
			delete(w.dependents, owner)
		}
	}
}

func latest(lives []*life) []*Object {
	objects := make([]*Object, len(lives))
	for i, l := range lives {
		objects[i] = l.latest
	}
	return objects
}
