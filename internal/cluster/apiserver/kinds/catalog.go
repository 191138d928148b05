package kinds

import (
	"cmp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/restmapper"
)

// Catalog is a set of served kinds.
type Catalog struct {
	kinds      []*Kind
	byResource map[schema.GroupVersionResource]*Kind
	byRelease  sync.Map
	// Groups lists the API groups, built-in ones first.
	Groups func() []Group
	// Mapper answers as a mapper built from discovery would.
	Mapper func() meta.RESTMapper
}

// Group is an API group, with its preferred version first.
type Group struct {
	Name     string
	Versions []Version
}

// Version is one version of an API group.
type Version struct {
	schema.GroupVersion
	Kinds []*Kind
}

// Builtin is the catalog of a cluster without CRDs.
var Builtin = sync.OnceValue(func() *Catalog { return newCatalog(builtinKinds()) })

func newCatalog(all []*Kind) *Catalog {
	c := &Catalog{kinds: all, byResource: make(map[schema.GroupVersionResource]*Kind, len(all))}
	for _, k := range all {
		c.byResource[k.GroupVersion().WithResource(k.Resource)] = k
	}
	c.Groups = sync.OnceValue(c.groups)
	c.Mapper = sync.OnceValue(c.mapper)
	return c
}

// Find returns the kind served as the resource, or nil.
func (c *Catalog) Find(resource schema.GroupVersionResource) *Kind { return c.byResource[resource] }

// Versions returns all the kinds that show the same objects as this one, which is among them.
func (c *Catalog) Versions(kind *Kind) (all []*Kind) {
	if rules, custom := kind.Rules.(*customRules); custom {
		return rules.versions
	}
	for _, k := range c.kinds {
		if k.Storage.GroupResource() == kind.Storage.GroupResource() {
			all = append(all, k)
		}
	}
	return all
}

// Replace returns a catalog in which the resource is served in the given versions, or not at all.
func (c *Catalog) Replace(resource schema.GroupResource, versions []*Kind) *Catalog {
	others := slices.DeleteFunc(slices.Clone(c.kinds), func(k *Kind) bool { return k.GroupResource() == resource })
	return newCatalog(append(others, versions...))
}

func (c *Catalog) groups() []Group {
	var groups []Group
	for _, k := range c.kinds {
		g := slices.IndexFunc(groups, func(g Group) bool { return g.Name == k.Group })
		if g < 0 {
			g, groups = len(groups), append(groups, Group{Name: k.Group})
		}
		groups[g].add(k)
	}
	for _, g := range groups {
		slices.SortFunc(g.Versions, func(a, b Version) int {
			return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
		})
		for _, v := range g.Versions {
			slices.SortFunc(v.Kinds, func(a, b *Kind) int { return cmp.Compare(a.Resource, b.Resource) })
		}
	}
	return groups
}

func (g *Group) add(k *Kind) {
	v := slices.IndexFunc(g.Versions, func(v Version) bool { return v.Version == k.Version })
	if v < 0 {
		v, g.Versions = len(g.Versions), append(g.Versions, Version{GroupVersion: k.GroupVersion()})
	}
	g.Versions[v].Kinds = append(g.Versions[v].Kinds, k)
}

// mapper is only read once built. Its kind look-ups go through an index, since clients make one
// for nearly every request and the discovery mapper scans every group each time.
func (c *Catalog) mapper() meta.RESTMapper {
	var all []*restmapper.APIGroupResources
	for _, g := range c.Groups() {
		resources := map[string][]metav1.APIResource{}
		for _, v := range g.Versions {
			resources[v.Version] = v.APIResources()
		}
		all = append(all, &restmapper.APIGroupResources{Group: g.APIGroup(), VersionedResources: resources})
	}
	m := indexedMapper{restmapper.NewDiscoveryRESTMapper(all), make(map[schema.GroupVersionKind]*Kind, len(c.kinds))}
	for _, g := range c.Groups() {
		for _, v := range slices.Backward(g.Versions) {
			for _, k := range v.Kinds {
				m.byKind[k.GroupVersionKind] = k
				m.byKind[k.GroupKind().WithVersion("")] = k
			}
		}
	}
	return m
}

type indexedMapper struct {
	meta.RESTMapper
	byKind map[schema.GroupVersionKind]*Kind
}

func (m indexedMapper) RESTMapping(gk schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	wanted := ""
	if len(versions) > 0 {
		wanted = versions[0]
	}
	k := m.byKind[gk.WithVersion(wanted)]
	if k == nil || len(versions) > 1 {
		return m.RESTMapper.RESTMapping(gk, versions...)
	}
	scope := meta.RESTScopeRoot
	if k.Is(Namespaced) {
		scope = meta.RESTScopeNamespace
	}
	return &meta.RESTMapping{
		Resource: k.GroupVersion().WithResource(k.Resource), GroupVersionKind: k.GroupVersionKind, Scope: scope,
	}, nil
}
