package verbs

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/sim/trace"
)

// strict makes a misspelt field an error, where the API server would drop it.
const strict = client.FieldValidation(metav1.FieldValidationStrict)

// place decodes an object, and puts it in the run's namespace unless it names another.
func (r *Run) place(encoded []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(encoded); err != nil {
		return nil, err
	}
	return object, r.Cluster.Place(object)
}

// adopt makes an object the subject, if there is none yet.
func (r *Run) adopt(object *unstructured.Unstructured) {
	if r.Scope.Subject == nil {
		r.Scope.Subject = r.Scope.SelectorOf(object.GetKind(), client.ObjectKeyFromObject(object))
	}
}

// existing waits for the object that a selector means.
func (r *Run) existing(ctx context.Context, selector *Selector) (object *trace.Object, err error) {
	q, err := r.Scope.Query(selector)
	if err != nil {
		return nil, err
	}
	found, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
		object, err = r.Scope.Only(q)
		return object != nil, err
	})
	if err == nil && !found {
		err = r.failf("there was no %s within %s", q, r.Patience)
	}
	return object, err
}

// handle returns something to name an object by in a request.
func handle(o *trace.Object) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(o.GroupVersionKind())
	u.SetNamespace(o.Meta().Namespace)
	u.SetName(o.Meta().Name)
	return u
}

// written reads the trace up to an object's present version, or its deletion.
func (r *Run) written(ctx context.Context, o *trace.Object) error {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(o.GroupVersionKind())
	if err := r.write(ctx, func() error { return r.client().Get(ctx, o.Key(), live) }); client.IgnoreNotFound(err) != nil {
		return err
	}
	if live.UID != o.Meta().UID {
		live.ObjectMeta = metav1.ObjectMeta{Name: o.Meta().Name, UID: o.Meta().UID}
	}
	return r.stored(ctx, live)
}

// stored reads the trace up to a version of an object. Without a resource version, that is its deletion.
func (r *Run) stored(ctx context.Context, want metav1.Object) error {
	const recorderPatience = 30 * time.Second
	seen, err := r.Reader.Await(ctx, recorderPatience, func(*trace.Entry) (bool, error) {
		last, exists := r.Scope.World.Last(want.GetUID())
		if last == nil || !exists || want.GetResourceVersion() == "" {
			return last != nil && !exists, nil
		}
		order, err := resourceversion.CompareResourceVersion(last.Meta().ResourceVersion, want.GetResourceVersion())
		return order >= 0, err
	})
	if err == nil && !seen {
		err = fmt.Errorf("the write to %s was not recorded within %s", want.GetName(), recorderPatience)
	}
	return err
}

// sharedKinds are the cluster-scoped kinds that scenarios commonly write.
var sharedKinds = []string{
	"Node", "Namespace", "PriorityClass", "StorageClass", "RuntimeClass", "PersistentVolume", "CustomResourceDefinition",
	"ClusterRole", "ClusterRoleBinding", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "CSIDriver", "CSINode", "DeviceClass", "ResourceSlice",
}

// isShared reports whether an object lies outside the run's namespace.
func isShared(kind, namespace string) bool {
	return slices.Contains(sharedKinds, kind) || namespace != "" && namespace != metav1.NamespaceDefault
}

func picksShared(s *Selector) bool { return s != nil && isShared(s.Kind, s.Namespace) }
