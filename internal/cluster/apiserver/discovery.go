package apiserver

import (
	"encoding/json"
	"net/http"
	"strings"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

const aggregatedDiscovery = runtime.ContentTypeJSON + ";g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"

// discover serves every path that names no resource.
func (s *Server) discover(r *request, catalog *kinds.Catalog) (reply, error) {
	path := strings.Trim(r.http.URL.Path, "/")
	root, rest, _ := strings.Cut(path, "/")
	core, named := catalog.Groups()[:1], catalog.Groups()[1:]
	aggregated := strings.Contains(r.http.Header.Get("Accept"), aggregatedDiscovery)
	switch {
	case root == "healthz" || root == "livez" || root == "readyz":
		return reply{code: http.StatusOK, document: []byte("ok"), contentType: "text/plain"}, nil
	case root == "openapi" || root == "metrics" || root == "openid" || root == ".well-known":
		return reply{}, refuse("/" + root)
	case path == "version":
		info := version.Info{Major: "1", Minor: s.release.Minor(), GitVersion: s.release.Version() + "+podsim", Platform: "linux/amd64"}
		return document(info, runtime.ContentTypeJSON)
	case path == "api" && aggregated:
		return aggregate(core)
	case path == "apis" && aggregated:
		return aggregate(named)
	case path == "api":
		return document(metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}},
			runtime.ContentTypeJSON)
	case path == "apis":
		list := metav1.APIGroupList{TypeMeta: metav1.TypeMeta{Kind: "APIGroupList", APIVersion: "v1"}}
		for _, g := range named {
			list.Groups = append(list.Groups, g.APIGroup())
		}
		return document(list, runtime.ContentTypeJSON)
	case root == "api":
		return describe(core, rest)
	case root == "apis":
		return describe(named, rest)
	}
	return reply{}, errNoSuchPath
}

func aggregate(groups []kinds.Group) (reply, error) {
	list := discoveryv2.APIGroupDiscoveryList{TypeMeta: metav1.TypeMeta{
		Kind: "APIGroupDiscoveryList", APIVersion: "apidiscovery.k8s.io/v2",
	}}
	for _, g := range groups {
		list.Items = append(list.Items, g.Aggregated())
	}
	return document(list, aggregatedDiscovery)
}

// describe answers for one group, or one of its versions.
func describe(groups []kinds.Group, name string) (reply, error) {
	for _, g := range groups {
		if g.Name == name {
			group := g.APIGroup()
			group.TypeMeta = metav1.TypeMeta{Kind: "APIGroup", APIVersion: "v1"}
			return document(group, runtime.ContentTypeJSON)
		}
		for _, v := range g.Versions {
			if v.String() == name {
				return document(metav1.APIResourceList{
					TypeMeta: metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"}, GroupVersion: name,
					APIResources: v.APIResources(),
				}, runtime.ContentTypeJSON)
			}
		}
	}
	return reply{}, errNoSuchPath
}

func document(value any, contentType string) (reply, error) {
	data, err := json.Marshal(value)
	return reply{code: http.StatusOK, document: data, contentType: contentType}, err
}
