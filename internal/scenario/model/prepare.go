package model

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/shape"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/webhooks"
)

// Prepared is what all runs of a target share.
type Prepared struct {
	Scheme *runtime.Scheme
	CRDs   []*apiextensionsv1.CustomResourceDefinition
	Setup  []*unstructured.Unstructured
	// Kinds are the names that a selector may give, sorted.
	Kinds  []string
	Shapes *shape.Catalog
}

// bare stands in for the target of a scenario that has none.
var bare = sync.OnceValues(func() (*Prepared, error) { return Load(&Target{}) })

// Prepare loads and checks a target, which may be nil, the first time that it is called.
func Prepare(t *Target) (*Prepared, error) {
	if t == nil {
		return bare()
	}
	t.once.Do(func() {
		c := NewChecker(t)
		if t.prepared, t.err = Load(t); t.err == nil {
			c.Names.Shapes = t.prepared.Shapes
		}
		CheckTarget(c, t)
		t.err = cmp.Or(c.Err("target", t.Name), t.err)
	})
	return t.prepared, t.err
}

// Load reads a target's files, and keeps nothing.
func Load(t *Target) (*Prepared, error) {
	p := &Prepared{Scheme: runtime.NewScheme()}
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme)
	if t.AddToScheme != nil {
		builder.Register(t.AddToScheme)
	}
	if err := builder.AddToScheme(p.Scheme); err != nil {
		return nil, fmt.Errorf("target %q: registering its types: %w", t.Name, err)
	}
	objects, err := manifest.Read(t.FS, slices.Concat(t.CRDs, t.Setup))
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		webhooks.DropPlaceholderBundles(object)
		if object.GetKind() != "CustomResourceDefinition" {
			p.Setup = append(p.Setup, object)
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return nil, fmt.Errorf("target %q: CRD %s: %w", t.Name, object.GetName(), err)
		}
		p.CRDs, p.Kinds = append(p.CRDs, crd), append(p.Kinds, crd.Spec.Names.Kind)
	}
	if t.Controller.StripWebhooks {
		p.CRDs, p.Setup = webhooks.Strip(p.CRDs, p.Setup)
	}
	if err := t.checkSampleKind(p.CRDs); err != nil {
		return nil, err
	}
	for kind := range p.Scheme.AllKnownTypes() {
		p.Kinds = append(p.Kinds, kind.Kind)
	}
	slices.Sort(p.Kinds)
	p.Kinds, p.Shapes = slices.Compact(p.Kinds), shape.NewCatalog(p.Scheme, p.CRDs)
	return p, nil
}

// checkSampleKind refuses a sample that is of the CRDs' group, and yet of no kind and version that they serve.
func (t *Target) checkSampleKind(crds []*apiextensionsv1.CustomResourceDefinition) error {
	var served []string
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			if crd.Spec.Group == t.Kind().Group && version.Served {
				served = append(served, crd.Spec.Group+"/"+version.Name+" "+crd.Spec.Names.Kind)
			}
		}
	}
	kind := manifest.Text(t.Sample, "apiVersion") + " " + manifest.Text(t.Sample, "kind")
	if served != nil && !slices.Contains(served, kind) {
		return fmt.Errorf("target %q: its sample is of the %s", t.Name, suggest.Unknown("kind", kind, served))
	}
	return nil
}
