package sim

import (
	"context"
	"fmt"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podsim/podsim/sim/internal/feed"
	"github.com/podsim/podsim/sim/trace"
)

var definitions = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// installCRDs applies the definitions that the cluster does not have in this form, and waits until they are served.
func (l *live) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	l.crdsMu.Lock()
	defer l.crdsMu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, crd := range crds {
		form := fingerprint(crd)
		if l.crds[crd.Name] == form {
			continue
		}
		l.crds[crd.Name] = ""
		if err := l.installCRD(ctx, crd); err != nil {
			return fmt.Errorf("installing the CRD %s: %w", crd.Name, err)
		}
		l.crds[crd.Name] = form
	}
	return nil
}

func (l *live) installCRD(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	if err != nil {
		return err
	}
	delete(fields, "status")
	object := &unstructured.Unstructured{Object: fields}
	object.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	if _, err := l.clients.dynamic(trace.ActorScenario).Resource(definitions).Apply(ctx, crd.Name, object, metav1.ApplyOptions{FieldManager: "podsim", Force: true}); err != nil {
		return err
	}
	if err := l.feed.AwaitResource(ctx, schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}); err != nil {
		return fmt.Errorf("waiting for it to be served: %w", err)
	}
	// The server refuses watches until its cache of the kind is warm, and lists it in discovery later still.
	return wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) {
		_, err := l.mapper.RESTMapping(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind})
		return err == nil, nil
	})
}

// installed reports whether o is a CRD of some spec's, which stays for later runs.
func (l *live) installed(o feed.Stored) bool {
	l.crdsMu.Lock()
	defer l.crdsMu.Unlock()
	_, ok := l.crds[o.Meta().Name]
	return ok && o.Resource == definitions
}
