package scaffold

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/manager"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

// aggregateRoles fills in the rules of aggregated ClusterRoles. Only kube-controller-manager would, and envtest has none.
func aggregateRoles(setup []manifest.Object) error {
	for _, o := range setup {
		if o.GetKind() != "ClusterRole" || o.Object["aggregationRule"] == nil {
			continue
		}
		var role rbacv1.ClusterRole
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role); err != nil {
			return o.Errorf("the ClusterRole %q: %v", o.GetName(), err)
		}
		rules := []any{}
		for _, given := range role.AggregationRule.ClusterRoleSelectors {
			selector, err := metav1.LabelSelectorAsSelector(&given)
			if err != nil {
				return o.Errorf("the ClusterRole %q: %v", o.GetName(), err)
			}
			for _, part := range setup {
				more, _ := part.Object["rules"].([]any)
				if part.GetKind() == "ClusterRole" && selector.Matches(labels.Set(part.GetLabels())) {
					rules = append(rules, more...)
				}
			}
		}
		o.Object["rules"] = rules
	}
	return nil
}

// watchRights returns where the set-up lets a container's account watch subjects. [metav1.NamespaceAll] is everywhere.
func (d *drafting) watchRights(c *manager.Container) (namespaces []string) {
	isAccount := func(s rbacv1.Subject, bindingNamespace string) bool {
		return s.Kind == rbacv1.ServiceAccountKind && s.Name == c.ServiceAccount() && cmp.Or(s.Namespace, bindingNamespace) == c.Namespace()
	}
	for _, o := range d.setup {
		binding, ok := bindingOf(o)
		if !ok {
			continue
		}
		namespace := metav1.NamespaceAll
		if o.GetKind() == "RoleBinding" {
			namespace = cmp.Or(binding.Namespace, metav1.NamespaceDefault)
		}
		if slices.ContainsFunc(binding.Subjects, func(s rbacv1.Subject) bool { return isAccount(s, namespace) }) &&
			d.letsWatch(binding.RoleRef) {
			namespaces = append(namespaces, namespace)
		}
	}
	return namespaces
}

// bindingOf also takes a ClusterRoleBinding, which has the same fields.
func bindingOf(o manifest.Object) (binding rbacv1.RoleBinding, ok bool) {
	ok = (o.GetKind() == "RoleBinding" || o.GetKind() == "ClusterRoleBinding") &&
		runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &binding) == nil
	return binding, ok
}

func (d *drafting) letsWatch(ref rbacv1.RoleRef) bool {
	needed := []rbacv1.PolicyRule{
		{Verbs: []string{"watch"}, APIGroups: []string{d.subject.Spec.Group}, Resources: []string{d.subject.Spec.Names.Plural}},
	}
	return ref.Name == "cluster-admin" || slices.ContainsFunc(d.setup, func(o manifest.Object) bool {
		var role rbacv1.Role
		if o.GetKind() != ref.Kind || o.GetName() != ref.Name ||
			runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role) != nil {
			return false
		}
		covers, _ := validation.Covers(role.Rules, needed)
		return covers
	})
}
