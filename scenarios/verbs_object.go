package scenarios

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/sim/trace"
)

// strict makes a misspelt field an error, where the API server would drop it.
const strict = client.FieldValidation(metav1.FieldValidationStrict)

func (s *Session) client() client.Client { return s.cluster.Env().Client }

func (s *Session) create(ctx context.Context, overrides Fields) error {
	manifest, err := json.Marshal(s.scenario.Target.Sample)
	if err == nil && len(overrides) > 0 {
		manifest, err = jsonpatch.MergePatch(manifest, []byte(asJSON(overrides)))
	}
	if err != nil {
		return err
	}
	object, err := s.place(manifest)
	if err != nil {
		return err
	}
	if err := s.client().Create(ctx, object, strict); apierrors.IsAlreadyExists(err) {
		return s.failf("%v", err)
	} else if err != nil {
		return err
	}
	s.adopt(object)
	return s.stored(ctx, object)
}

func (s *Session) place(manifest []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(manifest); err != nil {
		return nil, err
	}
	return object, s.cluster.Place(object)
}

// adopt makes an object the subject, if there is none yet.
func (s *Session) adopt(object *unstructured.Unstructured) {
	if s.subject == nil {
		s.subject = &Selector{Kind: object.GetKind(), Name: object.GetName()}
		if namespace := object.GetNamespace(); namespace != s.Namespace() {
			s.subject.Namespace = namespace
		}
	}
}

func (s *Session) apply(ctx context.Context, apply *Apply) error {
	for _, fields := range apply.Objects {
		object, err := s.place([]byte(asJSON(fields)))
		if err == nil {
			err = s.createOrUpdate(ctx, object)
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(s.scenario.Steps, func(step Step) bool { return step.Create != nil }) {
			s.adopt(object)
		}
		if err := s.stored(ctx, object); err != nil {
			return err
		}
	}
	return nil
}

// createOrUpdate does as kubectl apply: it keeps what the server or others have
// set, and removes what an earlier apply gave and this one does not.
func (s *Session) createOrUpdate(ctx context.Context, object *unstructured.Unstructured) error {
	key := object.GetKind() + "/" + client.ObjectKeyFromObject(object).String()
	earlier, manifest := s.applied[key], []byte(asJSON(object.Object))
	s.applied[key] = manifest
	if err := s.client().Create(ctx, object, strict); !apierrors.IsAlreadyExists(err) {
		return err
	}
	if err := s.client().Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return err
	}
	patch, err := threeWayPatch(object, earlier, manifest)
	if err != nil {
		return err
	}
	return s.client().Patch(ctx, object, patch, strict)
}

func threeWayPatch(live *unstructured.Unstructured, earlier, wanted []byte) (client.Patch, error) {
	current := []byte(asJSON(live.Object))
	typed, err := clientgoscheme.Scheme.New(live.GroupVersionKind())
	if err != nil { // a custom resource
		data, err := jsonmergepatch.CreateThreeWayJSONMergePatch(earlier, wanted, current)
		return client.RawPatch(types.MergePatchType, data), err
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	data, err := strategicpatch.CreateThreeWayMergePatch(earlier, wanted, current, rules, true)
	return client.RawPatch(types.StrategicMergePatchType, data), err
}

// existing waits for the object that a selector means.
func (s *Session) existing(ctx context.Context, selector *Selector) (object *trace.Object, err error) {
	q, err := s.query(selector)
	if err != nil {
		return nil, err
	}
	found, err := s.await(ctx, s.patience, func(*trace.Entry) (bool, error) {
		object, err = s.only(q)
		return object != nil, err
	})
	if err == nil && !found {
		err = s.failf("there was no %s within %s", q, s.patience)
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

func (s *Session) patch(ctx context.Context, p *Patch) error {
	target, err := s.existing(ctx, p.Object)
	if err != nil {
		return err
	}
	object, patch := handle(target), client.RawPatch(types.MergePatchType, []byte(asJSON(p.Merge)))
	if p.Strategic != nil {
		patch = client.RawPatch(types.StrategicMergePatchType, []byte(asJSON(p.Strategic)))
	}
	if p.Subresource == "" {
		err = s.client().Patch(ctx, object, patch, strict)
	} else {
		err = s.client().SubResource(p.Subresource).Patch(ctx, handle(target), patch, strict)
	}
	if err != nil {
		return s.refused(err)
	}
	if p.Subresource != "" { // its answer may be of another kind
		return s.written(ctx, target)
	}
	if dropsStatus(p, target, object) {
		return fmt.Errorf(`the API server dropped the "status" of this patch to %s; add "subresource: status"`, target)
	}
	return s.stored(ctx, object)
}

// dropsStatus reports whether a patch that sets a status has had no such effect, as where the status is a subresource.
func dropsStatus(p *Patch, before *trace.Object, after *unstructured.Unstructured) bool {
	given := p.Merge
	if given == nil {
		given = p.Strategic
	}
	patch, _ := given.decoded() // it has just been sent
	status, _ := patch["status"].(map[string]any)
	return len(status) > 0 && misses(comparePart("", status, after.Object["status"])) > 0 &&
		asJSON(before.Fields()["status"]) == asJSON(after.Object["status"])
}

func (s *Session) delete(ctx context.Context, d *Delete) error {
	target, err := s.existing(ctx, d.Object)
	if err != nil {
		return err
	}
	fault := trace.Fault{Kind: "delete", Object: target.String(), UID: target.Meta().UID}
	policy := metav1.DeletePropagationBackground
	if d.Propagation != "" {
		policy = metav1.DeletionPropagation(strings.ToUpper(string(d.Propagation[:1])) + string(d.Propagation[1:]))
		fault.Detail = string(d.Propagation)
	}
	options := []client.DeleteOption{client.PropagationPolicy(policy), client.Preconditions{UID: &fault.UID}}
	switch {
	case d.Force:
		fault.Kind, options = "delete/force", append(options, client.GracePeriodSeconds(0))
	case d.Grace != nil:
		options = append(options, client.GracePeriodSeconds(math.Ceil(d.Grace.Seconds())))
	}
	s.noteFault(fault)
	if err := s.client().Delete(ctx, handle(target), options...); err != nil {
		return s.refused(err)
	}
	return s.written(ctx, target)
}

func (s *Session) do(ctx context.Context, do *Do) error {
	action := s.scenario.Target.Actions[do.Action]
	if action.BeforeSubject && action.Run != nil && do.Object == nil && s.subject == nil {
		s.noteFault(trace.Fault{Kind: "do/" + do.Action})
		if err := action.Run(ctx, s.cluster.Env(), nil, withDefaults(action.Params, do.Args)); err != nil {
			return fmt.Errorf("action %s: %w", do.Action, err)
		}
		return s.CatchUp(ctx)
	}
	subject, err := s.existing(ctx, do.Object)
	if err != nil {
		return err
	}
	s.noteFault(trace.Fault{Kind: "do/" + do.Action, Object: subject.String(), UID: subject.Meta().UID})
	if action.Run == nil {
		return s.playOn(ctx, subject, action.Steps)
	}
	// No pause between tries: under virtual time it would let others run behind the driver's back.
	tries := retry.DefaultRetry
	tries.Duration, tries.Steps = 0, 10
	err = retry.RetryOnConflict(tries, func() error {
		live := handle(subject)
		if err := s.client().Get(ctx, subject.Key(), live); err != nil {
			return err
		}
		return action.Run(ctx, s.cluster.Env(), trace.NewObject(live), withDefaults(action.Params, do.Args))
	})
	if err != nil {
		return s.refused(fmt.Errorf("action %s: %w", do.Action, err))
	}
	return s.written(ctx, subject)
}

func (s *Session) playOn(ctx context.Context, subject *trace.Object, steps []Step) error {
	defer func(usual *Selector) { s.subject = usual }(s.subject)
	s.subject = nil
	s.adopt(handle(subject))
	for _, step := range steps {
		if err := s.dispatch(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// refused tells a write that lost a race with the cluster, which fails the
// scenario, from one that could never succeed, which is bad input.
func (s *Session) refused(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return s.failf("%v", err)
	}
	return err
}

// written reads the trace up to an object's present version, or its deletion.
func (s *Session) written(ctx context.Context, o *trace.Object) error {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(o.GroupVersionKind())
	if err := s.client().Get(ctx, o.Key(), live); client.IgnoreNotFound(err) != nil {
		return err
	}
	if live.UID != o.Meta().UID {
		live.ObjectMeta = metav1.ObjectMeta{Name: o.Meta().Name, UID: o.Meta().UID}
	}
	return s.stored(ctx, live)
}

// stored reads the trace up to a version of an object. Without a resource version, that is its deletion.
func (s *Session) stored(ctx context.Context, want metav1.Object) error {
	const recorderPatience = 30 * time.Second
	seen, err := s.await(ctx, recorderPatience, func(*trace.Entry) (bool, error) {
		last, exists := s.view.world.Last(want.GetUID())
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
