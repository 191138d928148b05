package differential

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"

	"github.com/podsim/podsim/internal/cluster/apiserver"
)

func TestDiscoveryAndTheMapperAgree(t *testing.T) {
	server := apiserver.New(apiserver.Options{Release: realRelease, Schemas: schemas})
	for _, legacy := range []bool{false, true} {
		discover := func(host string, transport http.RoundTripper) []*restmapper.APIGroupResources {
			client := discovery.NewDiscoveryClientForConfigOrDie(&rest.Config{Host: host, Transport: transport, QPS: -1})
			client.UseLegacyDiscovery = legacy
			return must(restmapper.GetAPIGroupResources(client))
		}
		kube := discover(realHost, realTransport)
		if diff := gocmp.Diff(describe(kube), describe(discover("http://memory", server))); diff != "" {
			t.Errorf("legacy %v (-real +memory):\n%s", legacy, diff)
		}
		compareMappers(t, kube, server.Mapper())
	}
}

// describe gives a line for each group and each resource.
func describe(groups []*restmapper.APIGroupResources) (lines []string) {
	for _, g := range groups {
		lines = append(lines, g.Group.String())
		for version, resources := range g.VersionedResources {
			for _, r := range resources {
				r.StorageVersionHash = ""
				slices.Sort(r.Verbs)
				lines = append(lines, g.Group.Name+"/"+version+" "+r.String())
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func compareMappers(t *testing.T, groups []*restmapper.APIGroupResources, mapper meta.RESTMapper) {
	kube := restmapper.NewDiscoveryRESTMapper(groups)
	for _, s := range loadSubjects() {
		gvk := schema.FromAPIVersionAndKind(s.apiVersion(), s.Kind)
		for _, versions := range [][]string{nil, {gvk.Version}} {
			want, got := must(kube.RESTMapping(gvk.GroupKind(), versions...)), must(mapper.RESTMapping(gvk.GroupKind(), versions...))
			if *want != *got {
				t.Errorf("%v %v maps to %v, want %v", gvk.GroupKind(), versions, got, want)
			}
		}
	}
}

// expand fills in a path, in which $name stands for the name of the pair's namespace, and $ns for its path.
func (p *pair) expand(path string) string {
	return strings.NewReplacer("$ns", "/api/v1/namespaces/"+p.namespace, "$name", p.namespace).Replace(path)
}

// script sends calls whose paths it expands.
func (p *pair) script(calls ...call) {
	for _, c := range calls {
		c.path = p.expand(c.path)
		p.both(fixed(c))
	}
}

func get(path string) call            { return call{method: http.MethodGet, path: path} }
func post(path string, body any) call { return call{method: http.MethodPost, path: path, body: body} }
func named(name string) object        { return metadata(object{"name": name}) }

func pod(name string, spec object) object {
	return merged(named(name), object{"spec": object{"containers": []object{{"name": "app", "image": "app:1"}}}}, object{"spec": spec})
}

func TestMalformedRequests(t *testing.T) {
	newPair(t).script(
		post("$ns/configmaps", named("a")),
		post("$ns/configmaps", "not an object"),
		post("$ns/configmaps", merged(named("b"), object{"apiVersion": "v1", "kind": "Secret"})),
		post("$ns/configmaps", merged(named("b"), object{"apiVersion": "apps/v1", "kind": "ConfigMap"})),
		post("$ns/configmaps/a", named("a")),
		post("/api/v1/configmaps", named("a")),
		post("/api/v1/namespaces/missing/configmaps", named("a")),
		post("/apis/example.com/v1/namespaces/default/widgets", named("a")),
		call{method: http.MethodPut, path: "$ns/configmaps/a", body: named("b")},
		call{method: http.MethodPost, path: "$ns/configmaps", contentType: "text/csv", body: named("b")},
		call{method: http.MethodPost, path: "$ns/configmaps", contentType: "application/yaml", body: named("b")},
		call{method: http.MethodPatch, path: "$ns/configmaps/a", contentType: mergePatch, body: []int{1}},
		call{method: http.MethodPatch, path: "$ns/configmaps/a", contentType: "application/json-patch+json", body: object{}},
		call{method: http.MethodPatch, path: "$ns/configmaps/a?force=true", contentType: mergePatch, body: object{}},
		call{method: http.MethodGet, path: "$ns/configmaps/a", accept: "text/csv"},
		call{method: http.MethodDelete, path: "/api/v1/namespaces/default"},
		get("$ns/configmaps/a/status"),
		get("$ns/nothings"),
		get("$ns/nodes"),
		get("$ns/configmaps?limit=many"),
		get("$ns/configmaps?continue=nonsense"),
		get("$ns/configmaps?resourceVersionMatch=Exact"),
		get("$ns/configmaps?sendInitialEvents=true"),
		get("$ns/configmaps?watch=true&sendInitialEvents=true"),
	)
}

func TestANamespacesEnd(t *testing.T) {
	p := newPair(t)
	p.script(
		post("$ns/configmaps", named("a")),
		call{method: http.MethodDelete, path: "$ns"},
		call{method: http.MethodDelete, path: "$ns"},
		post("$ns/configmaps", named("b")),
		call{
			method: http.MethodPatch, path: "$ns/configmaps/a", contentType: mergePatch, body: object{"data": object{"still": "writable"}},
		},
		call{method: http.MethodDelete, path: "$ns/configmaps/a"},
		call{method: http.MethodPut, path: "$ns/finalize", body: named(p.namespace)},
		get("$ns"),
	)
}

func TestPodAdmission(t *testing.T) {
	p := newPair(t)
	p.script(
		post("$ns/serviceaccounts",
			merged(named("puller"), object{"imagePullSecrets": []object{{"name": "key"}}, "automountServiceAccountToken": false})),
		post("$ns/pods", pod("a", object{"serviceAccountName": "puller"})),
		post("$ns/pods", pod("b", object{"serviceAccount": "puller", "automountServiceAccountToken": true})),
		post("/apis/node.k8s.io/v1/runtimeclasses", merged(named(p.namespace), object{
			"handler": "sandbox", "overhead": object{"podFixed": object{"cpu": "10m"}},
			"scheduling": object{"nodeSelector": object{"sandbox": "yes"}},
		})),
		post("$ns/pods", pod("c", object{"serviceAccountName": "puller", "runtimeClassName": p.namespace})),
		post("/api/v1/namespaces",
			metadata(object{"name": "baseline", "labels": object{"pod-security.kubernetes.io/enforce": "baseline"}})),
		post("/api/v1/namespaces/baseline/serviceaccounts", named("default")),
		post("/api/v1/namespaces/baseline/pods", pod("a", object{})),
		post("/api/v1/namespaces/baseline/pods", pod("b", object{"hostPID": true})),
	)
}
