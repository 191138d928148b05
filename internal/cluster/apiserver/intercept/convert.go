package intercept

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
)

// conversionTimeout is kube-apiserver's. A CRD cannot set one.
const conversionTimeout = 30 * time.Second

// Show returns a stored object as a client of the kind sees it.
func (h Host) Show(v *store.Version, kind *kinds.Kind) (*store.Version, error) {
	if !kind.CallsWebhookFor(v.Object) {
		return v.As(kind), nil
	}
	obj, err := h.Convert(v.Object, kind)
	if err != nil {
		return nil, err
	}
	kind.Prune(obj)
	return v.Remember(kind, obj), nil
}

// Recall is Show for what a real server reads from its watch cache, where each change is converted once.
func (h Host) Recall(v *store.Version, kind *kinds.Kind) (*store.Version, error) {
	if shown := v.Remembered(kind); shown != nil {
		return shown, nil
	}
	return h.Show(v, kind)
}

// Convert returns a copy of the object in another version of its resource. A custom object is neither pruned nor defaulted.
func (h Host) Convert(obj kinds.Object, to *kinds.Kind) (kinds.Object, error) {
	if !to.Is(kinds.Custom) {
		return to.Convert(obj), nil
	}
	// The empty object that field management starts from has only a kind and a version.
	original := obj.(*unstructured.Unstructured)
	if !to.CallsWebhookFor(obj) || len(original.Object) == 2 {
		obj = kinds.Copy(obj)
		obj.GetObjectKind().SetGroupVersionKind(to.GroupVersionKind)
		return obj, nil
	}
	var results []runtime.RawExtension
	var failure error
	if err := h.Unlocked(func(ctx context.Context) { results, failure = h.askToConvert(ctx, original, to) }); err != nil {
		return nil, err
	}
	from := original.GroupVersionKind()
	switch {
	case failure != nil:
		return nil, fmt.Errorf("conversion webhook for %v failed: %s", from, failure.Error()) // Its status is not the request's.
	case len(results) != 1:
		return nil, fmt.Errorf("conversion webhook for %v returned %d objects, expected 1", from, len(results))
	}
	converted, err := acceptConverted(original, results[0].Raw, to)
	if err != nil {
		return nil, fmt.Errorf("conversion webhook for %v returned invalid object: %w", from, err)
	}
	return converted, nil
}

func (h Host) askToConvert(ctx context.Context, obj *unstructured.Unstructured, to *kinds.Kind) ([]runtime.RawExtension, error) {
	ctx, cancel := context.WithTimeout(ctx, conversionTimeout)
	defer cancel()
	data, err := json.Marshal(obj.Object)
	if err != nil {
		return nil, err
	}
	// Watches convert side by side, in no fixed order. So the UID comes from the question, and not from a sequence.
	uid := types.UID(uuid.NewHash(sha256.New(), uuid.Nil, append([]byte(to.Version), data...), 4).String())
	question := &apiextensionsv1.ConversionReview{Request: &apiextensionsv1.ConversionRequest{
		UID: uid, DesiredAPIVersion: to.GroupVersion().String(), Objects: []runtime.RawExtension{{Raw: data}},
	}}
	client := to.Conversion.ClientConfig
	address := admissionv1.WebhookClientConfig{URL: client.URL, Service: (*admissionv1.ServiceReference)(client.Service)}
	if prefersBeta(to.Conversion.ConversionReviewVersions) {
		question.SetGroupVersionKind(apiextensionsv1beta1.SchemeGroupVersion.WithKind("ConversionReview"))
		answer := &apiextensionsv1beta1.ConversionReview{}
		if err := post(ctx, h.Caller, address, question, answer); err != nil {
			return nil, err
		}
		return convertedObjects((*apiextensionsv1.ConversionResponse)(answer.Response))
	}
	question.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("ConversionReview"))
	answer := &apiextensionsv1.ConversionReview{}
	switch err := post(ctx, h.Caller, address, question, answer); {
	case err != nil:
		return nil, err
	case answer.TypeMeta != question.TypeMeta:
		return nil, fmt.Errorf("expected webhook response of %v, got %v", question.GroupVersionKind(), answer.GroupVersionKind())
	case answer.Response != nil && answer.Response.UID != uid:
		return nil, fmt.Errorf("expected response.uid=%q, got %q", uid, answer.Response.UID)
	}
	return convertedObjects(answer.Response)
}

func convertedObjects(response *apiextensionsv1.ConversionResponse) ([]runtime.RawExtension, error) {
	switch {
	case response == nil:
		return nil, errors.New("no response provided")
	case response.Result.Status == metav1.StatusSuccess:
		return response.ConvertedObjects, nil
	case response.Result.Message != "":
		return nil, errors.New(response.Result.Message)
	}
	return nil, fmt.Errorf("response.result.status was '%s', not 'Success'", response.Result.Status)
}

// acceptConverted reads what a webhook made of an object. Of the metadata, it may change only labels and annotations.
func acceptConverted(original *unstructured.Unstructured, data []byte, to *kinds.Kind) (kinds.Object, error) {
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(data); err != nil {
		return nil, err
	}
	for _, same := range []struct{ what, want, got string }{
		{"apiVersion", to.GroupVersion().String(), obj.GetAPIVersion()}, {"kind", original.GetKind(), obj.GetKind()},
		{"name", original.GetName(), obj.GetName()}, {"namespace", original.GetNamespace(), obj.GetNamespace()},
		{"UID", string(original.GetUID()), string(obj.GetUID())},
	} {
		if same.got != same.want {
			return nil, fmt.Errorf("must have the %s %q, and has %q", same.what, same.want, same.got)
		}
	}
	metadata, present := obj.Object["metadata"].(map[string]any)
	if !present {
		return nil, errors.New("missing metadata in converted object")
	}
	maps.DeleteFunc(metadata, func(_ string, value any) bool { return value == nil })
	labels, _, badLabels := unstructured.NestedStringMap(metadata, "labels")
	annotations, _, badAnnotations := unstructured.NestedStringMap(metadata, "annotations")
	if err := errors.Join(badLabels, badAnnotations); err != nil {
		return nil, err
	}
	var errs field.ErrorList
	if !maps.Equal(labels, original.GetLabels()) {
		errs = metavalidation.ValidateLabels(labels, field.NewPath("metadata", "labels"))
	}
	if !maps.Equal(annotations, original.GetAnnotations()) {
		errs = append(errs, apivalidation.ValidateAnnotations(annotations, field.NewPath("metadata", "annotations"))...)
	}
	if len(errs) > 0 {
		return nil, slices.MinFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	}
	obj.Object["metadata"] = map[string]any{}
	if kept := original.Object["metadata"]; kept != nil { // Field management also converts parts of objects.
		obj.Object["metadata"] = runtime.DeepCopyJSONValue(kept)
	}
	obj.SetLabels(labels)
	obj.SetAnnotations(annotations)
	_, err := kinds.NormalizeMetadata(obj.Object)
	return obj, err
}
