package store

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/ownership"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
	"github.com/podsim/podsim/sim/trace"
)

// Remembered is how many of each resource's latest changes are kept, at least. At twice as many,
// the older half is forgotten.
const Remembered = 1000

// Version is one state of an object. Nothing in it may be changed, and versions share parts.
type Version struct {
	*wire.Encoded
	Kind     *kinds.Kind
	Object   kinds.Object
	Traced   *trace.Object
	Revision uint64
	// Key orders lists: namespace/name.
	Key string
	// Writes is who wrote the object, for as long as it has no managed fields.
	Writes *ownership.History
	// remembered is what conversion webhooks have made of the object. It alone changes, under the server's lock.
	remembered map[*kinds.Kind]*Version
}

// Unstored returns an object that is only shown as if it were stored.
func Unstored(kind *kinds.Kind, obj kinds.Object) *Version {
	return &Version{Encoded: wire.Encode(obj), Kind: kind, Object: obj}
}

// As returns the version as a client of the kind sees it. If that takes a conversion webhook, its answer must have been
// remembered, and the caller must hold the server's lock.
func (v *Version) As(kind *kinds.Kind) *Version {
	switch {
	case v.Kind == kind:
		return v
	case !kind.CallsWebhookFor(v.Object):
		return v.holding(kind, kind.Convert(v.Object))
	case v.remembered[kind] == nil:
		panic("no conversion webhook has been asked for " + v.Key + " as " + kind.String())
	}
	return v.remembered[kind]
}

// Remember keeps what a conversion webhook has made of the object, and returns it as a version.
func (v *Version) Remember(kind *kinds.Kind, obj kinds.Object) *Version {
	if v.remembered == nil {
		v.remembered = map[*kinds.Kind]*Version{}
	}
	v.remembered[kind] = v.holding(kind, obj)
	return v.remembered[kind]
}

// Remembered returns what Remember last did for the kind, or nil.
func (v *Version) Remembered(kind *kinds.Kind) *Version { return v.remembered[kind] }

func (v *Version) holding(kind *kinds.Kind, obj kinds.Object) *Version {
	return &Version{
		Encoded: wire.Encode(obj), Kind: kind, Object: obj, Traced: v.Traced, Revision: v.Revision, Key: v.Key, Writes: v.Writes,
	}
}

// at returns the version as it is shown when it disappears at a later revision.
func (v *Version) at(revision uint64) *Version {
	return newVersion(v.Kind, kinds.Copy(v.Object), revision)
}

func newVersion(kind *kinds.Kind, obj kinds.Object, revision uint64) *Version {
	obj.SetResourceVersion(strconv.FormatUint(revision, 10))
	return &Version{
		Encoded: wire.Encode(obj), Kind: kind, Object: obj, Traced: trace.NewObject(obj),
		Revision: revision, Key: key(obj.GetNamespace(), obj.GetName()),
	}
}

func key(namespace, name string) string { return namespace + "/" + name }

// Event is a change. When an object is deleted, Current is its last state at the deletion's revision.
type Event struct {
	Type              watch.EventType
	Current, Previous *Version
}

// Store holds every resource. Its zero value is empty and ready.
type Store struct {
	revision uint64
	tables   map[schema.GroupResource]*table
}

type table struct {
	// objects is indexed by namespace, then name.
	objects map[string]map[string]*Version
	// history holds every change after the revision called forgotten.
	history   []Event
	forgotten uint64
	watchers  []*Watcher
	// paged is the list that a client is reading page by page.
	paged snapshot
}

type snapshot struct {
	namespace string
	revision  uint64
	versions  []*Version
}

func (s *Store) table(kind *kinds.Kind) *table {
	resource := kind.Storage.GroupResource()
	if s.tables[resource] == nil {
		if s.tables == nil {
			s.tables = map[schema.GroupResource]*table{}
		}
		s.tables[resource] = &table{objects: map[string]map[string]*Version{}}
	}
	return s.tables[resource]
}

// Revision is that of the latest change to any resource.
func (s *Store) Revision() uint64 { return s.revision }

// Get returns the current version of an object, or nil.
func (s *Store) Get(kind *kinds.Kind, namespace, name string) *Version {
	if t := s.tables[kind.Storage.GroupResource()]; t != nil {
		return t.objects[namespace][name]
	}
	return nil
}

// Empty reports whether there is no object of the kind.
func (s *Store) Empty(kind *kinds.Kind) bool {
	t := s.tables[kind.Storage.GroupResource()]
	return t == nil || len(t.objects) == 0
}

// Put stores an object of a storage kind at the next revision, and takes it over.
func (s *Store) Put(kind *kinds.Kind, obj kinds.Object, writes *ownership.History) Event {
	s.revision++
	t, namespace, name := s.table(kind), obj.GetNamespace(), obj.GetName()
	event := Event{Type: watch.Modified, Current: newVersion(kind, obj, s.revision), Previous: t.objects[namespace][name]}
	event.Current.Writes = writes
	if event.Previous == nil {
		event.Type = watch.Added
	}
	if t.objects[namespace] == nil {
		t.objects[namespace] = map[string]*Version{}
	}
	t.objects[namespace][name] = event.Current
	t.record(event)
	return event
}

// Delete removes the object whose current version is given.
func (s *Store) Delete(last *Version) Event {
	s.revision++
	t, namespace := s.table(last.Kind), last.Object.GetNamespace()
	delete(t.objects[namespace], last.Object.GetName())
	if len(t.objects[namespace]) == 0 {
		delete(t.objects, namespace)
	}
	event := Event{Type: watch.Deleted, Current: last.at(s.revision), Previous: last}
	t.record(event)
	return event
}

func (t *table) record(event Event) {
	if len(t.history) == 2*Remembered {
		t.forgotten = t.history[Remembered-1].Current.Revision
		t.history = slices.Delete(t.history, 0, Remembered)
		if t.paged.revision < t.forgotten {
			t.paged = snapshot{}
		}
	}
	t.history = append(t.history, event)
	t.watchers = slices.DeleteFunc(t.watchers, func(w *Watcher) bool { return !w.offer(event) })
}

func (t *table) since(revision uint64) []Event {
	first := len(t.history)
	for first > 0 && t.history[first-1].Current.Revision > revision {
		first--
	}
	return t.history[first:]
}

// Oldest is the earliest revision at which the kind can still be listed or watched.
func (s *Store) Oldest(kind *kinds.Kind) uint64 { return s.table(kind).forgotten }

// List returns the current objects of one namespace, or of all, in the order of their keys.
func (s *Store) List(kind *kinds.Kind, namespace string) []*Version {
	if s.Empty(kind) {
		return nil
	}
	return sorted(s.table(kind).current(namespace))
}

// Select is List for the objects that match.
func (s *Store) Select(kind *kinds.Kind, namespace string, matches func(*Version) bool) []*Version {
	return sorted(slices.DeleteFunc(s.table(kind).current(namespace), func(v *Version) bool { return !matches(v) }))
}

func (t *table) current(namespace string) []*Version {
	if namespace != "" {
		return slices.Collect(maps.Values(t.objects[namespace]))
	}
	var versions []*Version
	for _, named := range t.objects {
		versions = slices.AppendSeq(versions, maps.Values(named))
	}
	return versions
}

func sorted(versions []*Version) []*Version {
	slices.SortFunc(versions, func(a, b *Version) int { return strings.Compare(a.Key, b.Key) })
	return versions
}

// ListAt is List at a revision no older than Oldest, for the keys after the given one. The caller
// must not change the slice.
func (s *Store) ListAt(kind *kinds.Kind, namespace string, revision uint64, after string) []*Version {
	t := s.table(kind)
	if t.paged.revision != revision || t.paged.namespace != namespace {
		t.paged = snapshot{namespace, revision, sorted(t.undo(namespace, revision))}
	}
	first, found := slices.BinarySearchFunc(t.paged.versions, after, func(v *Version, key string) int {
		return strings.Compare(v.Key, key)
	})
	if found {
		first++
	}
	return t.paged.versions[first:]
}

func (t *table) undo(namespace string, revision uint64) []*Version {
	versions := slices.DeleteFunc(t.current(namespace), func(v *Version) bool { return v.Revision > revision })
	for _, event := range t.since(revision) {
		if was := event.Previous; was != nil && was.Revision <= revision && was.In(namespace) {
			versions = append(versions, was)
		}
	}
	return versions
}

// In reports whether the object is in the namespace. Every object is in the empty one.
func (v *Version) In(namespace string) bool {
	return namespace == "" || strings.HasPrefix(v.Key, namespace) && v.Key[len(namespace)] == '/'
}
