package cluster

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/podsim/podsim/internal/runspec"
)

// bindsInOwnNamespace reports whether a manifest is a RoleBinding that will be placed in the run's namespace.
func bindsInOwnNamespace(o *unstructured.Unstructured) bool {
	return o.GroupVersionKind().Group == rbacv1.GroupName && o.GetKind() == "RoleBinding" &&
		(o.GetNamespace() == "" || o.GetNamespace() == metav1.NamespaceDefault)
}

// keepAccountBound spells out "default" where a RoleBinding leaves the controller's namespace to be its own.
// The binding is about to move to the run's namespace, and the controller keeps its name.
func (c *Cluster) keepAccountBound(o *unstructured.Unstructured) error {
	if c.spec.Controller == nil || !bindsInOwnNamespace(o) {
		return nil
	}
	account, inDefault := strings.CutPrefix(c.spec.Controller.ServiceAccount, metav1.NamespaceDefault+"/")
	subjects, found, err := unstructured.NestedSlice(o.Object, "subjects")
	if !inDefault || !found || err != nil {
		return nil //nolint:nilerr // The API server says what is malformed.
	}
	for _, subject := range subjects {
		if s, _ := subject.(map[string]any); s["kind"] == rbacv1.ServiceAccountKind && s["name"] == account && s["namespace"] == nil {
			s["namespace"] = metav1.NamespaceDefault
		}
	}
	return unstructured.SetNestedSlice(o.Object, subjects, "subjects")
}

// HasLocalRights reports whether the set-up binds roles in the run's namespace and nowhere else, for a controller with
// a ServiceAccount. Such a manager could watch nothing in the whole cluster, so every backend confines its cache.
func HasLocalRights(spec *runspec.Spec) bool {
	return spec.Controller != nil && spec.Controller.ServiceAccount != "" && slices.ContainsFunc(spec.Setup, bindsInOwnNamespace) &&
		!slices.ContainsFunc(spec.Setup, func(o *unstructured.Unstructured) bool {
			return strings.HasSuffix(o.GetKind(), "RoleBinding") && !bindsInOwnNamespace(o)
		})
}
