package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/cluster/apiserver/wire"
)

// StatusRefused is the status of an answer that says "a real API server is needed for this".
const StatusRefused = http.StatusNotImplemented

var (
	errNoSuchPath    = apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)
	errNotAcceptable = statusError(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
		"only the following media types are accepted: application/json, and application/vnd.kubernetes.protobuf for built-in kinds")
	errModified = errors.New("the object has been modified; please apply your changes to the latest version and try again")
)

func statusError(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

func refuse(feature string) error { return refuseUntil(feature, "envtest") }

func refuseUntil(feature, backend string) error {
	return statusError(StatusRefused, "NotImplemented",
		fmt.Sprintf("podsim's memory backend does not support %s; use the %s backend", feature, backend))
}

func unsupportedMediaType(contentType string) error {
	return statusError(http.StatusUnsupportedMediaType, metav1.StatusReasonUnsupportedMediaType,
		fmt.Sprintf("the body of the request was in an unknown format: %q", contentType))
}

// invalid sorts the errors: validators walk maps, and a controller may store the message.
func invalid(kind schema.GroupKind, name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return apierrors.NewInvalid(kind, name, errs)
}

func (r *request) notFound() error { return apierrors.NewNotFound(r.kind.GroupResource(), r.name) }

func (r *request) conflict(cause error) error {
	return apierrors.NewConflict(r.kind.GroupResource(), r.name, cause)
}

func statusOf(err error) *metav1.Status {
	var known apierrors.APIStatus
	if errors.As(err, &known) {
		return statusObject(known.Status())
	}
	return statusObject(statusError(http.StatusInternalServerError, metav1.StatusReasonUnknown, err.Error()).ErrStatus)
}

func failure(err error) reply {
	status := statusOf(err)
	answer := reply{code: int(status.Code), object: wire.Encode(status)}
	if status.Details != nil {
		answer.retryAfter = status.Details.RetryAfterSeconds
	}
	return answer
}
