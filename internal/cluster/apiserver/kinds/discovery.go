package kinds

import (
	"slices"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Verbs lists what can be done to the resource.
func (k *Kind) Verbs() []string {
	switch {
	case k.Is(CreateOnly):
		return []string{"create"}
	case k == Namespace:
		return []string{"create", "delete", "get", "list", "patch", "update", "watch"}
	case k.Group == "" && k.Resource == "componentstatuses":
		return []string{"get", "list"}
	}
	return []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
}

// Subresource returns the kind of a subresource's bodies, and its verbs.
func (k *Kind) Subresource(name string) (schema.GroupVersionKind, []string) {
	switch name {
	case "scale":
		return Scale.GroupVersionKind, []string{"get", "patch", "update"}
	case "binding":
		return Binding.GroupVersionKind, []string{"create"}
	case "eviction":
		return Eviction.GroupVersionKind, []string{"create"}
	case "token":
		return schema.GroupVersionKind{Group: "authentication.k8s.io", Version: "v1", Kind: "TokenRequest"}, []string{"create"}
	case "finalize":
		return k.GroupVersionKind, []string{"update"}
	case "log":
		return k.GroupVersionKind, []string{"get"}
	case "attach":
		return k.GroupVersion().WithKind("PodAttachOptions"), []string{"create", "get"}
	case "exec":
		return k.GroupVersion().WithKind("PodExecOptions"), []string{"create", "get"}
	case "portforward":
		return k.GroupVersion().WithKind("PodPortForwardOptions"), []string{"create", "get"}
	case "proxy":
		return k.GroupVersion().WithKind(k.Kind + "ProxyOptions"), []string{"create", "delete", "get", "patch", "update"}
	}
	return k.GroupVersionKind, []string{"get", "patch", "update"}
}

// APIGroup describes the group to unaggregated discovery.
func (g Group) APIGroup() metav1.APIGroup {
	group := metav1.APIGroup{Name: g.Name}
	for _, v := range g.Versions {
		group.Versions = append(group.Versions, metav1.GroupVersionForDiscovery{GroupVersion: v.String(), Version: v.Version})
	}
	group.PreferredVersion = group.Versions[0]
	return group
}

// APIResources describes the version to unaggregated discovery.
func (v Version) APIResources() []metav1.APIResource {
	var resources []metav1.APIResource
	for _, k := range v.Kinds {
		resources = append(resources, metav1.APIResource{
			Name: k.Resource, SingularName: k.Singular, Namespaced: k.Is(Namespaced), Kind: k.Kind,
			Verbs: k.Verbs(), ShortNames: k.ShortNames, Categories: k.Categories,
		})
		for _, name := range k.Subresources {
			gvk, verbs := k.Subresource(name)
			sub := metav1.APIResource{Name: k.Resource + "/" + name, Namespaced: k.Is(Namespaced), Kind: gvk.Kind, Verbs: verbs}
			if gvk.GroupVersion() != v.GroupVersion {
				sub.Group, sub.Version = gvk.Group, gvk.Version
			}
			resources = append(resources, sub)
		}
	}
	return resources
}

// Aggregated describes the group to aggregated discovery.
func (g Group) Aggregated() discoveryv2.APIGroupDiscovery {
	group := discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: g.Name}}
	for _, v := range g.Versions {
		version := discoveryv2.APIVersionDiscovery{Version: v.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent}
		for _, k := range v.Kinds {
			version.Resources = append(version.Resources, k.aggregated())
		}
		group.Versions = append(group.Versions, version)
	}
	return group
}

// responseKind leaves out a built-in kind's own group and version, as a real server does.
func (k *Kind) responseKind(gvk schema.GroupVersionKind) *metav1.GroupVersionKind {
	if gvk.GroupVersion() == k.GroupVersion() && !k.Is(Custom) {
		return &metav1.GroupVersionKind{Kind: gvk.Kind}
	}
	return new(metav1.GroupVersionKind(gvk))
}

func (k *Kind) aggregated() discoveryv2.APIResourceDiscovery {
	resource := discoveryv2.APIResourceDiscovery{
		Resource: k.Resource, SingularResource: k.Singular, Scope: discoveryv2.ScopeCluster,
		ResponseKind: k.responseKind(k.GroupVersionKind),
		Verbs:        k.Verbs(), ShortNames: k.ShortNames, Categories: k.Categories,
	}
	if k.Is(Namespaced) {
		resource.Scope = discoveryv2.ScopeNamespace
	}
	for _, name := range slices.Sorted(slices.Values(k.Subresources)) {
		gvk, verbs := k.Subresource(name)
		resource.Subresources = append(resource.Subresources, discoveryv2.APISubresourceDiscovery{
			Subresource: name, ResponseKind: k.responseKind(gvk), Verbs: verbs,
		})
	}
	return resource
}
