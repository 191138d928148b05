package unserved

import (
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/sim/trace"
)

func TestTheStandInsThatAreNamedExist(t *testing.T) {
	for kind, name := range servedBy {
		if !slices.Contains(standin.Names(), name) {
			t.Errorf("no stand-in is named %q, for %s", name, kind)
		}
	}
}

func TestWhoElseActs(t *testing.T) {
	custom := Cluster{CRDs: []*apiextensionsv1.CustomResourceDefinition{{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "certs.example.com", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Certificate"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
			Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
		}},
	}}}}
	ownGroup := custom
	ownGroup.Subject = schema.GroupKind{Group: "certs.example.com", Kind: "Issuer"}
	realPlane := Cluster{Capabilities: runspec.Capabilities{RealControlPlane: true}}
	realNodes := Cluster{Capabilities: runspec.Capabilities{RealControlPlane: true, RealNodes: true}}
	const autoscaler, ingress = "HorizontalPodAutoscaler.v2.autoscaling", "Ingress.v1.networking.k8s.io"
	const request, certificate = "CertificateSigningRequest.v1.certificates.k8s.io", "Certificate.v1.certs.example.com"
	for _, c := range []struct {
		name, kind string
		cluster    Cluster
		status     map[string]any // that somebody gives it
		noted      bool
	}{
		{name: "an autoscaler", kind: autoscaler, noted: true},
		{name: "an autoscaler under the real control plane", kind: autoscaler, cluster: realPlane},
		{name: "an Ingress under the real control plane", kind: ingress, cluster: realPlane, noted: true},
		{name: "an Ingress on real nodes", kind: ingress, cluster: realNodes},
		{name: "an Ingress as the subject", kind: ingress,
			cluster: Cluster{Subject: schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"}}},
		{name: "a request that is approved", kind: request, status: map[string]any{"conditions": []any{}}, noted: true},
		{name: "a request that is signed", kind: request, status: map[string]any{"certificate": "YQ=="}},
		{name: "another operator's kind", kind: certificate, cluster: custom, noted: true},
		{name: "another operator's kind that gets a status", kind: certificate, cluster: custom, status: map[string]any{"ready": true}},
		{name: "a kind of the controller's own group", kind: certificate, cluster: ownGroup},
	} {
		kind, _ := schema.ParseKindArg(c.kind)
		made := &unstructured.Unstructured{}
		made.SetGroupVersionKind(*kind)
		made.SetUID("1")
		changed := made.DeepCopy()
		if c.status != nil {
			changed.Object["status"] = c.status
		}
		w := NewWatch(c.cluster)
		w.Observe(&trace.Entry{Change: trace.Change{Type: trace.Added, Object: trace.NewObject(made)}})
		w.Observe(&trace.Entry{Change: trace.Change{
			Type: trace.Modified, Object: trace.NewObject(changed), Previous: trace.NewObject(made),
		}})
		if notes := w.Notes(); len(notes) == 1 != c.noted {
			t.Errorf("%s: the notes are %v", c.name, notes)
		}
	}
}
