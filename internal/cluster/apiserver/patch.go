package apiserver

import (
	"errors"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/apiserver/defaults"
	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
	"github.com/podsim/podsim/internal/cluster/apiserver/store"
	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

func (s *Server) patch(r *request) (reply, error) {
	if r.applies() {
		return s.apply(r)
	}
	old, err := s.find(r)
	if err != nil {
		return reply{}, err
	}
	obj, err := r.patched(old.As(r.kind))
	if err != nil {
		return reply{}, err
	}
	return s.update(r, old, obj)
}

func (r *request) checkPatchType() error {
	switch types.PatchType(r.contentType) {
	case types.JSONPatchType, types.MergePatchType, types.ApplyYAMLPatchType:
		return nil
	case types.StrategicMergePatchType:
		if !r.kind.Is(kinds.Custom) {
			return nil
		}
	case types.ApplyCBORPatchType:
	}
	return unsupportedMediaType(r.contentType)
}

// patched returns a new object: live with the request's JSON, merge or strategic patch.
func (r *request) patched(live *store.Version) (kinds.Object, error) {
	if types.PatchType(r.contentType) == types.JSONPatchType {
		data, err := applyJSONPatch(live.JSON(), r.body)
		if err != nil {
			return nil, err
		}
		obj, dropped, err := live.Kind.FromJSON(data)
		return r.acceptPatched(live.Kind, obj, dropped, err)
	}
	var patch map[string]any
	repeated, err := wire.DecodeJSON(r.body, &patch)
	if err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding patch: %v", err))
	}
	parts := live.Kind.PartsFor(patch)
	fields, err := parts.Read(live.Object)
	if err != nil {
		return nil, err
	}
	if types.PatchType(r.contentType) == types.MergePatchType {
		fields = merge(fields, patch)
	} else if fields, err = strategicpatch.StrategicMergeMapPatch(fields, patch, live.Object); err != nil {
		return nil, strategicError(err)
	}
	obj, dropped, err := parts.Replace(live.Object, fields)
	return r.acceptPatched(live.Kind, obj, append(repeated, dropped...), err)
}

// acceptPatched finishes decoding the result of a patch.
func (r *request) acceptPatched(kind *kinds.Kind, obj kinds.Object, dropped []error, err error) (kinds.Object, error) {
	if err == nil {
		err = r.tolerate(append(dropped, r.dropUnknown(obj)...))
	}
	if err != nil {
		return nil, apierrors.NewInvalid(schema.GroupKind{}, "",
			field.ErrorList{field.Invalid(field.NewPath("patch"), string(r.body), err.Error())})
	}
	if err := checkKind(kind, obj); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if !r.applies() || !kind.Is(kinds.Custom) { // Field management has defaulted that.
		kind.Default(obj)
		defaults.ForRelease(obj, r.release)
	}
	return obj, r.place(obj)
}

func applyJSONPatch(document, patch []byte) ([]byte, error) {
	const maxOperations = 10_000
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if len(operations) > maxOperations {
		return nil, apierrors.NewRequestEntityTooLargeError(
			fmt.Sprintf("The allowed maximum operations in a JSON patch is %d, got %d", maxOperations, len(operations)))
	}
	if document, err = operations.Apply(document); err != nil {
		return nil, unprocessable(err)
	}
	return document, nil
}

func unprocessable(err error) error {
	return apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", schema.GroupResource{}, "", err.Error(), 0, false)
}

func strategicError(err error) error {
	for _, malformed := range []error{
		mergepatch.ErrBadJSONDoc, mergepatch.ErrBadPatchFormatForPrimitiveList, mergepatch.ErrBadPatchFormatForRetainKeys,
		mergepatch.ErrBadPatchFormatForSetElementOrderList, mergepatch.ErrUnsupportedStrategicMergePatchFormat,
	} {
		if errors.Is(err, malformed) {
			return apierrors.NewBadRequest(err.Error())
		}
	}
	if errors.Is(err, mergepatch.ErrNoListOfLists) || errors.Is(err, mergepatch.ErrPatchContentNotMatchRetainKeys) {
		return unprocessable(err)
	}
	return err
}

// merge applies a JSON merge patch (RFC 7386) in place. The libraries for it work on text, which
// would cost two more encodings and decodings of the whole object.
func merge(target, patch map[string]any) map[string]any {
	if target == nil {
		target = make(map[string]any, len(patch))
	}
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(target, key)
		case map[string]any:
			existing, _ := target[key].(map[string]any)
			target[key] = merge(existing, value)
		default:
			target[key] = value
		}
	}
	return target
}
