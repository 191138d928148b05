package rbac

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

var markup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Forbidden returns the answer to a request that no rule allows.
func Forbidden(a authorizer.Attributes, reason string) *apierrors.StatusError {
	text := fmt.Sprintf("User %q cannot %s ", a.GetUser().GetName(), a.GetVerb())
	switch {
	case !a.IsResourceRequest():
		text += fmt.Sprintf("path %q", a.GetPath())
	case a.GetNamespace() == "":
		text += fmt.Sprintf("resource %q in API group %q at the cluster scope", fullResource(a), a.GetAPIGroup())
	default:
		text += fmt.Sprintf("resource %q in API group %q in the namespace %q", fullResource(a), a.GetAPIGroup(), a.GetNamespace())
	}
	if text = markup.Replace(text); reason != "" {
		text += ": " + reason
	}
	return apierrors.NewForbidden(schema.GroupResource{Group: a.GetAPIGroup(), Resource: a.GetResource()}, a.GetName(), errors.New(text))
}
