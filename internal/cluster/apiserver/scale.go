package apiserver

import (
	"fmt"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/internal/cluster/apiserver/intercept"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// scale serves the scale subresource: a view of an object's replicas, through which they can be set.
func (s *Server) scale(r *request) (reply, error) {
	old, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	current, specified, err := scaleOf(r.kind, old.As(r.kind).Object)
	switch {
	case err != nil:
		return reply{}, err
	case r.verb == "get" && !specified:
		return reply{}, apierrors.NewInternalError(fmt.Errorf("the spec replicas field %q does not exist",
			"."+strings.Join(r.kind.Scale.Spec, ".")))
	case r.verb == "get":
		return ok(current), nil
	}
	asked, err := r.askedScale(current)
	if err != nil {
		return reply{}, err
	}
	obj, err := s.rescaled(r, old, asked)
	if err != nil {
		return reply{}, err
	}
	mutated, err := s.callMutating(r, asked, current, noPlugins)
	if err != nil {
		return reply{}, err
	}
	if mutated != kinds.Object(asked) {
		asked = mutated.(*autoscalingv1.Scale)
		if obj, err = withReplicas(r.kind, obj, asked.Spec.Replicas); err != nil {
			return reply{}, err
		}
	}
	problems := kinds.Scale.Validate(asked, nil, "", s.release)
	if err := invalid(kinds.Scale.GroupKind(), r.name, problems); err != nil && !r.kind.Is(kinds.Custom) {
		return reply{}, err
	}
	answer, err := s.update(r, old, obj)
	if err != nil {
		return reply{}, err
	}
	if !r.dryRun {
		obj = answer.object.Value().(kinds.Object)
	}
	current, _, err = scaleOf(r.kind, obj)
	return ok(current), err
}

func withReplicas(kind *kinds.Kind, obj kinds.Object, replicas int32) (kinds.Object, error) {
	fields, err := kinds.ToMap(obj)
	if err != nil {
		return nil, err
	}
	if err := unstructured.SetNestedField(fields, int64(replicas), kind.Scale.Spec...); err != nil {
		return nil, err
	}
	obj, _, err = kind.FromMap(fields)
	return obj, err
}

// validateScale shows a write to scale to validating admission, which sees Scales and not the object.
func (s *Server) validateScale(r *request, obj, old kinds.Object) error {
	if !intercept.Configured(&s.store) {
		return nil
	}
	after, _, err := scaleOf(r.kind, obj)
	if err != nil {
		return err
	}
	before, _, err := scaleOf(r.kind, old)
	if err != nil {
		return err
	}
	return s.callValidating(r, after, before)
}

// rescaled returns the object with the replicas that the request asks for.
func (s *Server) rescaled(r *request, old *store.Version, asked *autoscalingv1.Scale) (obj kinds.Object, err error) {
	if err := r.checkUID(asked, old); err != nil {
		return nil, err
	}
	fields := map[string]any{"apiVersion": r.kind.GroupVersion().String(), "kind": r.kind.Kind, "metadata": map[string]any{"name": r.name}}
	if !r.applies() {
		if fields, err = kinds.ToMap(old.As(r.kind).Object); err != nil {
			return nil, err
		}
	}
	if err := unstructured.SetNestedField(fields, int64(asked.Spec.Replicas), r.kind.Scale.Spec...); err != nil {
		return nil, err
	}
	if asked.ResourceVersion != "" {
		fields["metadata"].(map[string]any)["resourceVersion"] = asked.ResourceVersion
	}
	if r.applies() {
		return s.applied(r, old, fields)
	}
	obj, _, err = r.kind.FromMap(fields)
	return r.acceptPatched(r.kind, obj, nil, err)
}

func (r *request) askedScale(current *autoscalingv1.Scale) (*autoscalingv1.Scale, error) {
	var obj kinds.Object
	var err error
	switch {
	case r.verb == "update":
		obj, err = r.decode(kinds.Scale)
	case r.applies():
		obj, err = r.appliedScale(current)
	default:
		obj, err = r.patched(&store.Version{Kind: kinds.Scale, Object: current, Encoded: wire.Encode(current)})
	}
	if err != nil {
		return nil, err
	}
	return obj.(*autoscalingv1.Scale), nil
}

func (r *request) appliedScale(current *autoscalingv1.Scale) (kinds.Object, error) {
	configuration, err := r.configuration()
	if err != nil {
		return nil, err
	}
	if _, found, _ := unstructured.NestedFieldNoCopy(configuration, "spec", "replicas"); !found {
		return nil, refuse("applying a Scale without replicas")
	}
	fields, err := kinds.ToMap(current)
	if err != nil {
		return nil, err
	}
	obj, _, err := kinds.Scale.FromMap(merge(fields, configuration))
	return r.acceptPatched(kinds.Scale, obj, nil, err)
}

func scaleOf(kind *kinds.Kind, obj kinds.Object) (scale *autoscalingv1.Scale, specified bool, err error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return nil, false, err
	}
	scale = kinds.Scale.New().(*autoscalingv1.Scale)
	scale.ObjectMeta = metav1.ObjectMeta{
		Name: obj.GetName(), Namespace: obj.GetNamespace(), UID: obj.GetUID(),
		ResourceVersion: obj.GetResourceVersion(), CreationTimestamp: obj.GetCreationTimestamp(),
	}
	desired, specified, _ := unstructured.NestedInt64(fields, kind.Scale.Spec...)
	actual, _, _ := unstructured.NestedInt64(fields, kind.Scale.Status...)
	scale.Spec.Replicas, scale.Status.Replicas = int32(desired), int32(actual) //nolint:gosec // Validated on the way in.
	scale.Status.Selector, err = scaleSelector(kind, fields)
	return scale, specified, err
}

func scaleSelector(kind *kinds.Kind, fields map[string]any) (string, error) {
	switch {
	case kind.Scale.Selector == nil:
		return "", nil
	case kind.Is(kinds.Custom):
		selector, _, err := unstructured.NestedString(fields, kind.Scale.Selector...)
		return selector, err
	case kind.Group == "":
		set, _, err := unstructured.NestedStringMap(fields, kind.Scale.Selector...)
		return labels.Set(set).String(), err
	}
	var parsed metav1.LabelSelector
	source, _, _ := unstructured.NestedMap(fields, kind.Scale.Selector...)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(source, &parsed); err != nil {
		return "", err
	}
	return metav1.FormatLabelSelector(&parsed), nil
}
