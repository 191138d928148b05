package differential

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/release"
)

type releaseSamples struct {
	Shared   []object
	PodSpecs []object
	Objects  []struct {
		Resource      string
		ClusterScoped bool
		Object        object
		Patches       []map[string]object
	}
}

func loadReleaseSamples() (samples releaseSamples) {
	must(0, yaml.UnmarshalStrict(must(os.ReadFile("testdata/releases.yaml")), &samples))
	return samples
}

// sendAndCompareUnknown also compares what the servers say of unknown fields.
func (p *pair) sendAndCompareUnknown(c call) answer {
	c.path = p.expand(c.path)
	a := p.both(fixed(c))
	unknown := func(s *side) []string {
		isOther := func(w string) bool { return !strings.Contains(w, "unknown field") }
		return slices.Sorted(slices.Values(slices.DeleteFunc(s.warnings, isOther)))
	}
	if want, got := unknown(p.real), unknown(p.memory); !slices.Equal(want, got) {
		p.t.Fatalf("%s: the real server warns of %q, and this one of %q", p.log[len(p.log)-1], want, got)
	}
	return a
}

func patchOf(path string, patch object) call {
	return call{method: http.MethodPatch, path: path, contentType: mergePatch, body: patch}
}

// noted makes a patch change something. One that changes only managedFields makes a new version on the real server alone.
func noted(i int, patch object) object {
	return merged(patch, metadata(object{"annotations": object{"patch": fmt.Sprint(i)}}))
}

func TestPodSpecsOfTheRelease(t *testing.T) {
	for i, spec := range loadReleaseSamples().PodSpecs {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			p := newPair(t)
			p.script(post("$ns/serviceaccounts", named("default")))
			typed := func(name string) object { return merged(pod(name, spec), object{"apiVersion": "v1", "kind": "Pod"}) }
			labels := object{"app": "web"}
			template := merged(pod("", spec), metadata(object{"name": nil, "labels": labels}))
			const apply = string(types.ApplyYAMLPatchType)
			const deployments = "/apis/apps/v1/namespaces/$name/deployments"
			for _, c := range []call{
				post("$ns/pods", typed("a")),
				post("$ns/pods?fieldValidation=Strict", typed("b")),
				{method: http.MethodPost, path: "$ns/pods", contentType: runtime.ContentTypeProtobuf, body: typed("c")},
				{method: http.MethodPatch, path: "$ns/pods/d?fieldManager=m", contentType: apply, body: typed("d")},
				post(deployments, merged(named("e"), object{"spec": object{
					"selector": object{"matchLabels": labels},
					"template": merged(pod("", object{}), metadata(object{"name": nil, "labels": labels})),
				}})),
				patchOf(deployments+"/e", noted(1, object{"spec": object{"template": template}})),
			} {
				p.sendAndCompareUnknown(c)
			}
		})
	}
}

func TestObjectsOfTheRelease(t *testing.T) {
	for _, sample := range loadReleaseSamples().Objects {
		t.Run(sample.Resource, func(t *testing.T) {
			p := newPair(t)
			p.script(post("$ns/serviceaccounts", named("default")))
			collection := (&subject{Resource: sample.Resource, ClusterScoped: sample.ClusterScoped}).collection(p.namespace)
			created := p.sendAndCompareUnknown(post(collection, merged(named(p.namespace), sample.Object)))
			if created.Code != http.StatusCreated && len(sample.Patches) > 0 {
				t.Fatalf("the sample is not valid: %s", text(created.Body, "message"))
			}
			for i, patches := range sample.Patches {
				for subresource, patch := range patches {
					path := strings.TrimSuffix(collection+"/$name/"+subresource, "/")
					p.sendAndCompareUnknown(patchOf(path, noted(i, patch)))
				}
			}
		})
	}
}

func requesting(cpu string) object {
	app := object{"name": "app", "image": "app:1", "resources": object{"requests": object{"cpu": cpu}}}
	return object{"spec": object{"containers": []object{app}}}
}

func TestBindingOfTheRelease(t *testing.T) {
	p := newPair(t)
	p.script(
		post("$ns/serviceaccounts", named("default")),
		post("/api/v1/nodes", metadata(object{"name": p.namespace, "labels": object{"topology.kubernetes.io/zone": "a"}})),
	)
	// The real server's admission reads nodes from a cache.
	for began := time.Now(); realRelease.Has(release.TopologyLabels) && time.Since(began) < time.Minute; time.Sleep(20 * time.Millisecond) {
		tried := p.real.send(post(p.expand("$ns/pods?dryRun=All"), pod("a", object{"nodeName": p.namespace})))
		if text(tried.Body, "metadata", "labels", "topology.kubernetes.io/zone") != "" {
			break
		}
	}
	p.script(
		post("$ns/pods", pod("a", object{})),
		patchOf("$ns/pods/a/status", object{"status": object{"nominatedNodeName": "n"}}),
		post("$ns/pods/a/binding", object{
			"metadata": object{"name": "a", "labels": object{"x": "y"}}, "target": object{"kind": "Node", "name": p.namespace},
		}),
		get("$ns/pods/a"),
		post("$ns/pods", merged(pod("b", object{"nodeName": p.namespace}), requesting("1"))),
		patchOf("$ns/pods/b/resize", requesting("2")),
	)
}
