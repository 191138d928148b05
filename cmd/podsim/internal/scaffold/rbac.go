package scaffold

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold/manager"
	"github.com/podsim/podsim/internal/cluster/rbac"
	"github.com/podsim/podsim/internal/scenario/manifest"
)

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
	covers, _ := validation.Covers(d.rulesOf(ref), needed)
	return covers
}

// rulesOf returns those that a role of the set-up, or a default one, will have in a run.
func (d *drafting) rulesOf(ref rbacv1.RoleRef) []rbacv1.PolicyRule {
	var roles []rbacv1.ClusterRole // A Role has no other fields.
	for _, o := range rbac.Defaults() {
		if role, ok := o.(*rbacv1.ClusterRole); ok && ref.Kind == "ClusterRole" {
			roles = append(roles, *role)
		}
	}
	for _, o := range d.setup {
		var role rbacv1.ClusterRole
		if o.GetKind() == ref.Kind && runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &role) == nil {
			roles = append(roles, role)
		}
	}
	slices.SortStableFunc(roles, func(a, b rbacv1.ClusterRole) int { return cmp.Compare(a.Name, b.Name) })
	rbac.Aggregate(roles)
	var rules []rbacv1.PolicyRule
	for _, role := range roles {
		if role.Name == ref.Name {
			rules = append(rules, role.Rules...)
		}
	}
	return rules
}
