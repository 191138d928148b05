package intercept

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// Mutate calls the mutating webhooks in turn. If one patches the object, the request gets a new Object, which is
// defaulted and not yet pruned. After a change there is one more round: first builtin, which may change the object that it
// is given, and then each webhook that asks to be called again and has not seen the latest change.
func (r *Request) Mutate(builtin func(runtime.Object) error) error {
	m := &mutation{Request: r, hooks: r.mutatingHooks()}
	if len(m.hooks) == 0 {
		return nil
	}
	m.versions, m.outdated = r.versions(), map[string]bool{}
	if err := m.round(false); err != nil || !m.changed {
		return err
	}
	before := r.Object
	r.Object = before.DeepCopyObject()
	if err := builtin(r.Object); err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(before, r.Object) {
		m.noteChange()
	}
	return m.round(true)
}

type mutation struct {
	*Request
	hooks    []webhook.WebhookAccessor
	versions *versions
	changed  bool
	// outdated has the webhooks that were called and ask to be called again, and says whether the object has changed since.
	outdated map[string]bool
}

func (m *mutation) noteChange() {
	m.changed = true
	for hook := range m.outdated {
		m.outdated[hook] = true
	}
}

func (m *mutation) round(again bool) error {
	for _, hook := range m.hooks {
		if again && !m.outdated[hook.GetUID()] {
			continue
		}
		call, err := m.match(hook, m.versions)
		if err != nil {
			return err
		}
		if call == nil {
			continue
		}
		if err := m.call(call); err != nil {
			return err
		}
		if mutating, _ := hook.GetMutatingWebhook(); *mutating.ReinvocationPolicy == admissionv1.IfNeededReinvocationPolicy {
			m.outdated[hook.GetUID()] = false
		}
	}
	return nil
}

func (m *mutation) call(c *review) error {
	if err := m.Unlocked(func(ctx context.Context) { c.send(ctx, m.Caller) }); err != nil {
		return err
	}
	if err := c.verdict(m.Warn); err != nil || c.failure != nil || len(c.answer.Patch) == 0 {
		return err
	}
	patch, err := jsonpatch.DecodePatch(c.answer.Patch)
	switch {
	case err != nil:
		return c.failed(fmt.Errorf("received undecodable patch in webhook response: %w", err))
	case len(patch) == 0:
		return nil
	case m.Object == nil:
		return apierrors.NewInternalError(fmt.Errorf(
			"admission webhook %q attempted to modify the object, which is not supported for this operation", c.hook.GetName()))
	case c.answer.PatchType != reviewv1.PatchTypeJSONPatch:
		return c.failed(fmt.Errorf("unsupported patch type %q", c.answer.PatchType))
	}
	if err := m.adopt(c.attributes.GetObject(), patch); err != nil {
		return apierrors.NewInternalError(err)
	}
	return nil
}

// adopt patches the object as the webhook saw it, and makes that the request's.
func (m *mutation) adopt(seen runtime.Object, patch jsonpatch.Patch) error {
	obj, err := patched(seen, patch)
	if err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(seen, obj) {
		m.noteChange()
	}
	if custom, ok := obj.(*unstructured.Unstructured); ok {
		if _, err := kinds.NormalizeMetadata(custom.Object); err != nil {
			return err
		}
	}
	if kind := m.versions.find(obj.GetObjectKind().GroupVersionKind()); kind != nil {
		kind.Default(obj.(kinds.Object))
	}
	m.Object, err = admission.ConvertToGVK(obj, bodyKind(m.Kind, m.Subresource), m.versions)
	return err
}

func patched(seen runtime.Object, patch jsonpatch.Patch) (runtime.Object, error) {
	data, err := json.Marshal(seen)
	if err != nil {
		return nil, err
	}
	if data, err = patch.Apply(data); err != nil {
		return nil, err
	}
	obj := reflect.New(reflect.TypeOf(seen).Elem()).Interface().(runtime.Object)
	if _, err := wire.DecodeJSON(data, obj); err != nil {
		return nil, err
	}
	switch got, want := obj.GetObjectKind().GroupVersionKind(), seen.GetObjectKind().GroupVersionKind(); {
	case got.Empty():
		obj.GetObjectKind().SetGroupVersionKind(want)
	case got != want:
		return nil, fmt.Errorf("the patch makes a %v of a %v", got, want)
	}
	return obj, wire.Normalize(obj)
}
