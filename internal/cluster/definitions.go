package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/podsim/podsim/internal/cluster/feed"
	"github.com/podsim/podsim/sim/trace"
)

const definitionPoll = 20 * time.Millisecond

var definitions = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// installCRDs applies the definitions that the cluster does not have in this form, and waits until they are served.
func (l *live) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	l.crdsMu.Lock()
	defer l.crdsMu.Unlock()
	for _, crd := range crds {
		form := fingerprint(crd)
		before, known := l.crds[crd.Name]
		if before == form && l.hasCRD(crd.Name) {
			continue
		}
		l.crds[crd.Name] = ""
		if err := l.installCRD(ctx, crd, known); err != nil {
			return fmt.Errorf("installing the CRD %s: %w", crd.Name, err)
		}
		l.crds[crd.Name] = form
	}
	return nil
}

// hasCRD is false once a run has deleted it.
func (l *live) hasCRD(name string) bool {
	objects, _ := l.feed.Objects()
	return slices.ContainsFunc(objects, func(o feed.Stored) bool {
		return o.Resource == definitions && o.Meta().Name == name && o.Meta().DeletionTimestamp == nil
	})
}

func (l *live) installCRD(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, replaces bool) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
	if err != nil {
		return err
	}
	delete(fields, "status")
	object := &unstructured.Unstructured{Object: fields}
	object.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
	// An update may neither drop a version that was stored nor change the scope. On a cluster that podsim was given,
	// a deletion would take other people's objects with it.
	if replaces && l.host != nil {
		if err := l.deleteCRD(ctx, crd.Name); err != nil {
			return fmt.Errorf("removing its earlier form: %w", err)
		}
	}
	client := l.clients.dynamic(trace.ActorScenario).Resource(definitions)
	if _, err := client.Apply(ctx, crd.Name, object, metav1.ApplyOptions{FieldManager: "podsim", Force: true}); err != nil {
		return err
	}
	if err := wait.PollUntilContextCancel(ctx, definitionPoll, true, l.isEstablished(crd.Name)); err != nil {
		return fmt.Errorf("waiting for it to be established: %w", err)
	}
	return l.awaitServed(ctx, crd)
}

func (l *live) deleteCRD(ctx context.Context, name string) error {
	return wait.PollUntilContextCancel(ctx, definitionPoll, true, func(ctx context.Context) (bool, error) {
		err := l.clients.dynamic(sweeper).Resource(definitions).Delete(ctx, name, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return false, err
	})
}

func (l *live) isEstablished(name string) wait.ConditionWithContextFunc {
	return func(ctx context.Context) (bool, error) {
		stored, err := l.clients.dynamic(trace.ActorScenario).Resource(definitions).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		crd := trace.As[apiextensionsv1.CustomResourceDefinition](trace.NewObject(stored))
		names := apihelpers.FindCRDCondition(crd, apiextensionsv1.NamesAccepted)
		if names != nil && names.Status == apiextensionsv1.ConditionFalse {
			return false, errors.New("its names clash with another CRD's: " + names.Message)
		}
		return apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.Established), nil
	}
}

// awaitServed waits for each served version. The server refuses watches until its cache of the kind is warm, and
// lists it in discovery later still.
func (l *live) awaitServed(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	served := slices.DeleteFunc(slices.Clone(crd.Spec.Versions), func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !v.Served
	})
	if len(served) == 0 {
		return nil
	}
	if err := l.feed.AwaitResource(ctx, schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}); err != nil {
		return fmt.Errorf("waiting for it to be served: %w", err)
	}
	err := wait.PollUntilContextCancel(ctx, definitionPoll, true, func(context.Context) (bool, error) {
		mapper, err := l.newMapper()
		if err != nil {
			return false, err
		}
		// There are none while it is not listed.
		mappings, _ := mapper.RESTMappings(schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind})
		return len(mappings) == len(served), nil
	})
	if err != nil {
		return fmt.Errorf("waiting for discovery to list it: %w", err)
	}
	return nil
}

// installed reports whether o is a CRD of some spec's, which stays for later runs.
func (l *live) installed(o feed.Stored) bool {
	l.crdsMu.Lock()
	defer l.crdsMu.Unlock()
	_, ok := l.crds[o.Meta().Name]
	return ok && o.Resource == definitions
}
