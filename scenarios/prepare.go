package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	webhookmanifests "github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios/internal/shape"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// preparedTarget is what all runs of a target share.
type preparedTarget struct {
	scheme *runtime.Scheme
	crds   []*apiextensionsv1.CustomResourceDefinition
	setup  []*unstructured.Unstructured
	// kinds are the names that a selector may give.
	kinds  []string
	shapes *shape.Catalog
}

// bare stands in for the target of a scenario that has none.
var bare = sync.OnceValues(func() (*preparedTarget, error) { return (&Target{}).load() })

func (t *Target) prepare() (*preparedTarget, error) {
	if t == nil {
		return bare()
	}
	t.once.Do(func() {
		c := checker{target: t}
		if t.prepared, t.err = t.load(); t.err == nil {
			c.names.shapes = t.prepared.shapes
		}
		c.wholeTarget()
		t.err = cmp.Or(c.err("target", t.Name), t.err)
	})
	return t.prepared, t.err
}

func (t *Target) load() (*preparedTarget, error) {
	p := &preparedTarget{scheme: runtime.NewScheme()}
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme)
	if t.AddToScheme != nil {
		builder.Register(t.AddToScheme)
	}
	if err := builder.AddToScheme(p.scheme); err != nil {
		return nil, fmt.Errorf("target %q: registering its types: %w", t.Name, err)
	}
	manifests, err := readManifests(t.FS, slices.Concat(t.CRDs, t.Setup))
	if err != nil {
		return nil, err
	}
	for _, manifest := range manifests {
		if manifest.GetKind() != "CustomResourceDefinition" {
			p.setup = append(p.setup, manifest)
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, crd); err != nil {
			return nil, fmt.Errorf("target %q: CRD %s: %w", t.Name, manifest.GetName(), err)
		}
		p.crds, p.kinds = append(p.crds, crd), append(p.kinds, crd.Spec.Names.Kind)
	}
	if t.Controller.StripWebhooks {
		p.crds, p.setup = webhookmanifests.Strip(p.crds, p.setup)
	}
	if err := t.checkSampleKind(p.crds); err != nil {
		return nil, err
	}
	for kind := range p.scheme.AllKnownTypes() {
		p.kinds = append(p.kinds, kind.Kind)
	}
	slices.Sort(p.kinds)
	p.kinds, p.shapes = slices.Compact(p.kinds), shape.NewCatalog(p.scheme, p.crds)
	return p, nil
}

// Kind returns the kind of the target's subjects: its sample's.
func (t *Target) Kind() schema.GroupKind {
	if t == nil {
		return schema.GroupKind{}
	}
	return schema.FromAPIVersionAndKind(t.Sample.textAt("apiVersion"), t.Sample.textAt("kind")).GroupKind()
}

// Judge judges a stored trace by the target's rules.
func (t *Target) Judge(stored *trace.Trace) []*properties.Violation {
	return properties.Violations(t.Rules, t.Kind(), stored)
}

// withDefaults returns the given values over the parameters' defaults.
func withDefaults(params []Param, given map[string]string) map[string]string {
	values := map[string]string{}
	for _, param := range params {
		value, ok := given[param.Name]
		if !ok {
			value = param.Default
		}
		if value != "" {
			values[param.Name] = value
		}
	}
	return values
}

// spec describes the cluster that the scenario needs.
func (s *Scenario) spec(p *preparedTarget, seed uint64) *sim.Spec {
	spec := &sim.Spec{
		Seed: seed, Nodes: max(1, s.Nodes), Scripts: slices.Clone(s.Pods), Vary: s.Vary, Heartbeats: s.Heartbeats, Without: s.Without,
		CRDs: p.crds, Setup: p.setup, Scheme: p.scheme, Exclusive: slices.ContainsFunc(s.Steps, reachesOutside),
	}
	t := s.Target
	if t == nil {
		return spec
	}
	spec.Nodes = cmp.Or(s.Nodes, t.Nodes, 1)
	spec.Without = slices.Concat(s.Without, t.Without)
	spec.StandIns, spec.Options = t.StandIns, withDefaults(t.Options, s.Options)
	if c := &t.Controller; c.Manager != nil || c.Run != nil || len(c.Processes) > 0 {
		spec.Controller = c
	}
	for _, script := range t.Pods {
		script.Default = true
		spec.Scripts = append(spec.Scripts, script)
	}
	return spec
}

// sharedKinds are the cluster-scoped kinds that scenarios commonly write.
var sharedKinds = []string{
	"Node", "Namespace", "PriorityClass", "StorageClass", "RuntimeClass", "PersistentVolume", "CustomResourceDefinition",
	"ClusterRole", "ClusterRoleBinding", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// reachesOutside reports whether a step changes something outside the scenario's namespace.
func reachesOutside(step Step) bool {
	shared := func(kind, namespace string) bool {
		return slices.Contains(sharedKinds, kind) || namespace != "" && namespace != "default"
	}
	selects := func(s *Selector) bool { return s != nil && shared(s.Kind, s.Namespace) }
	switch {
	case step.Create != nil:
		return shared("", step.Create.textAt("metadata", "namespace"))
	case step.Apply != nil:
		return slices.ContainsFunc(step.Apply.Objects, func(o Fields) bool {
			return shared(o.textAt("kind"), o.textAt("metadata", "namespace"))
		})
	case step.Patch != nil:
		return selects(step.Patch.Object)
	case step.Delete != nil:
		return selects(step.Delete.Object)
	}
	return step.Node != nil
}
