package live

import (
	"context"
	"crypto/sha256"
	"encoding/json"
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

	"github.com/podsim/podsim/internal/cluster/changes"
	"github.com/podsim/podsim/sim/trace"
)

const (
	definitionPoll = 20 * time.Millisecond
	// installLimit is how long one CRD may take to be served.
	installLimit = time.Minute
)

var definitions = apiextensionsv1.SchemeGroupVersion.WithResource("customresourcedefinitions")

// installCRDs applies the definitions that the cluster does not have in this form, and waits until they are served.
func (c *connection) installCRDs(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	c.crdsMu.Lock()
	defer c.crdsMu.Unlock()
	for _, crd := range crds {
		form := fingerprint(crd)
		before, known := c.crds[crd.Name]
		if before == form && c.hasCRD(crd.Name) {
			continue
		}
		c.crds[crd.Name] = ""
		if err := c.installCRD(ctx, crd, known); err != nil {
			return fmt.Errorf("installing the CRD %s: %w", crd.Name, err)
		}
		c.crds[crd.Name] = form
	}
	return nil
}

// hasCRD is false once a run has deleted it.
func (c *connection) hasCRD(name string) bool {
	objects, _ := c.watcher.Objects()
	return slices.ContainsFunc(objects, func(o changes.Stored) bool {
		return o.Resource == definitions && o.Meta().Name == name && o.Meta().DeletionTimestamp == nil
	})
}

func (c *connection) installCRD(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, replaces bool) error {
	ctx, cancel := context.WithTimeout(ctx, installLimit)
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
	if replaces && c.plane != nil {
		if err := c.deleteCRD(ctx, crd.Name); err != nil {
			return fmt.Errorf("removing its earlier form: %w", err)
		}
	}
	client := c.clients.Dynamic(trace.ActorScenario).Resource(definitions)
	if _, err := client.Apply(ctx, crd.Name, object, metav1.ApplyOptions{FieldManager: "podsim", Force: true}); err != nil {
		return err
	}
	if err := wait.PollUntilContextCancel(ctx, definitionPoll, true, c.isEstablished(crd.Name)); err != nil {
		return fmt.Errorf("waiting for it to be established: %w", err)
	}
	return c.awaitServed(ctx, crd)
}

func (c *connection) deleteCRD(ctx context.Context, name string) error {
	return wait.PollUntilContextCancel(ctx, definitionPoll, true, func(ctx context.Context) (bool, error) {
		err := c.clients.Dynamic(cleanUpActor).Resource(definitions).Delete(ctx, name, metav1.DeleteOptions{})
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return false, err
	})
}

func (c *connection) isEstablished(name string) wait.ConditionWithContextFunc {
	return func(ctx context.Context) (bool, error) {
		stored, err := c.clients.Dynamic(trace.ActorScenario).Resource(definitions).Get(ctx, name, metav1.GetOptions{})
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
func (c *connection) awaitServed(ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition) error {
	served := slices.DeleteFunc(slices.Clone(crd.Spec.Versions), func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !v.Served
	})
	if len(served) == 0 {
		return nil
	}
	if err := c.watcher.AwaitResource(ctx, schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}); err != nil {
		return fmt.Errorf("waiting for it to be served: %w", err)
	}
	err := wait.PollUntilContextCancel(ctx, definitionPoll, true, func(context.Context) (bool, error) {
		mapper, err := c.newMapper()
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
func (c *connection) installed(o changes.Stored) bool {
	c.crdsMu.Lock()
	defer c.crdsMu.Unlock()
	_, ok := c.crds[o.Meta().Name]
	return ok && o.Resource == definitions
}

func fingerprint(object any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(object) // An API object always encodes.
	return string(hash.Sum(nil))
}
