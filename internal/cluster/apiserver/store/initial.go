package store

import "github.com/podsim/podsim/internal/cluster/apiserver/kinds"

// Initial returns an object's version at the first revision, and takes the object over.
func Initial(kind *kinds.Kind, obj kinds.Object) *Version { return newVersion(kind, obj, 1) }

// Preload adds initial versions, of which no watcher hears. Nobody may have asked for those objects yet.
func (s *Store) Preload(versions ...*Version) {
	for _, v := range versions {
		t, namespace := s.table(v.Kind), v.Object.GetNamespace()
		if t.objects[namespace] == nil {
			t.objects[namespace] = map[string]*Version{}
		}
		t.objects[namespace][v.Object.GetName()] = v
	}
}
