package rbac

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// A Policy is a cluster's roles and bindings. Its zero value has the default ones. It is safe for concurrent use.
type Policy struct {
	mu sync.Mutex
	// index is nil until it is needed. It is replaced, and never changed.
	index *index
}

// A key has no namespace for a ClusterRole or a ClusterRoleBinding.
type key struct{ namespace, name string }

func (k key) compare(other key) int {
	return cmp.Or(strings.Compare(k.namespace, other.namespace), strings.Compare(k.name, other.name))
}

type binding struct {
	key
	role     rbacv1.RoleRef
	subjects []rbacv1.Subject
}

type index struct {
	roles map[key][]rbacv1.PolicyRule
	// bindings are sorted, so the cluster's come first.
	bindings []binding
}

var defaultIndex = sync.OnceValue(func() *index {
	x := &index{}
	for _, obj := range Defaults() {
		x = x.with(obj, false)
	}
	return x
})

func (p *Policy) current() *index {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.index == nil {
		return defaultIndex()
	}
	return p.index
}

// Track notes a new version of a role or a binding, or that it is gone. Calls must not overlap.
func (p *Policy) Track(obj metav1.Object, gone bool) {
	next := p.current().with(obj, gone)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.index = next
}

func (x index) with(obj metav1.Object, gone bool) *index {
	k := key{obj.GetNamespace(), obj.GetName()}
	switch o := obj.(type) {
	case *rbacv1.Role:
		x.setRole(k, o.Rules, gone)
	case *rbacv1.ClusterRole:
		x.setRole(k, o.Rules, gone)
	case *rbacv1.RoleBinding:
		x.setBinding(binding{k, o.RoleRef, o.Subjects}, gone)
	case *rbacv1.ClusterRoleBinding:
		x.setBinding(binding{k, o.RoleRef, o.Subjects}, gone)
	}
	return &x
}

func (x *index) setRole(k key, rules []rbacv1.PolicyRule, gone bool) {
	roles := make(map[key][]rbacv1.PolicyRule, len(x.roles)+1)
	maps.Copy(roles, x.roles)
	if roles[k] = rules; gone {
		delete(roles, k)
	}
	x.roles = roles
}

func (x *index) setBinding(b binding, gone bool) {
	x.bindings = slices.DeleteFunc(slices.Clone(x.bindings), func(other binding) bool { return other.key == b.key })
	if !gone {
		at, _ := slices.BinarySearchFunc(x.bindings, b.key, binding.compare)
		x.bindings = slices.Insert(x.bindings, at, b)
	}
}

// rulesOf returns the rules that a binding in the namespace would grant.
func (x *index) rulesOf(role rbacv1.RoleRef, namespace string) (rules []rbacv1.PolicyRule, found bool) {
	if role.Kind == "ClusterRole" {
		namespace = ""
	}
	rules, found = x.roles[key{namespace, role.Name}]
	return rules, found
}

// visit shows each binding that names the user and holds in the namespace, until it is told to stop.
// It returns an error for each such binding whose role is missing.
func (x *index) visit(u user.Info, namespace string, goOn func(*binding, *rbacv1.Subject, []rbacv1.PolicyRule) bool) (missing []error) {
	name, groups := u.GetName(), u.GetGroups()
	for i := range x.bindings {
		b := &x.bindings[i]
		if b.namespace != "" && b.namespace != namespace {
			continue
		}
		subject := b.subjectFor(name, groups)
		if subject == nil {
			continue
		}
		if rules, found := x.rulesOf(b.role, b.namespace); !found {
			missing = append(missing, apierrors.NewNotFound(rbacv1.Resource(strings.ToLower(b.role.Kind)), b.role.Name))
		} else if !goOn(b, subject, rules) {
			break
		}
	}
	return missing
}

func (b *binding) subjectFor(name string, groups []string) *rbacv1.Subject {
	for i := range b.subjects {
		s := &b.subjects[i]
		if s.Kind == rbacv1.UserKind && s.Name == name || s.Kind == rbacv1.GroupKind && slices.Contains(groups, s.Name) ||
			s.Kind == rbacv1.ServiceAccountKind && serviceaccount.MatchesUsername(cmp.Or(s.Namespace, b.namespace), s.Name, name) {
			return s
		}
	}
	return nil
}

func (b *binding) explain(s *rbacv1.Subject) string {
	kind, name, subject := "ClusterRoleBinding", b.name, s.Name
	if b.namespace != "" {
		kind, name = "RoleBinding", b.name+"/"+b.namespace
	}
	if s.Kind == rbacv1.ServiceAccountKind {
		subject += "/" + cmp.Or(s.Namespace, b.namespace)
	}
	return fmt.Sprintf("RBAC: allowed by %s %q of %s %q to %s %q", kind, name, b.role.Kind, b.role.Name, s.Kind, subject)
}

// Privileged reports whether the user may do anything, whatever the roles say.
func Privileged(u user.Info) bool { return slices.Contains(u.GetGroups(), user.SystemPrivilegedGroup) }

// Authorize implements [authorizer.Authorizer]. It never fails.
func (p *Policy) Authorize(_ context.Context, a authorizer.Attributes) (decision authorizer.Decision, reason string, _ error) {
	if Privileged(a.GetUser()) {
		return authorizer.DecisionAllow, "", nil
	}
	decision = authorizer.DecisionNoOpinion
	missing := p.current().visit(a.GetUser(), a.GetNamespace(), func(b *binding, s *rbacv1.Subject, rules []rbacv1.PolicyRule) bool {
		if anyAllows(rules, a) {
			decision, reason = authorizer.DecisionAllow, b.explain(s)
		}
		return decision != authorizer.DecisionAllow
	})
	if decision != authorizer.DecisionAllow && len(missing) > 0 {
		reason = "RBAC: " + utilerrors.NewAggregate(missing).Error()
	}
	return decision, reason, nil
}

// RulesFor returns all that the user may do in the namespace. The error names the roles that are bound and missing.
func (p *Policy) RulesFor(u user.Info, namespace string) (all []rbacv1.PolicyRule, _ error) {
	missing := p.current().visit(u, namespace, func(_ *binding, _ *rbacv1.Subject, rules []rbacv1.PolicyRule) bool {
		all = append(all, rules...)
		return true
	})
	if len(missing) == 0 {
		return all, nil
	}
	return all, utilerrors.NewAggregate(missing)
}

func anyAllows(rules []rbacv1.PolicyRule, a authorizer.Attributes) bool {
	for i := range rules {
		if allows(&rules[i], a) {
			return true
		}
	}
	return false
}

func allows(rule *rbacv1.PolicyRule, a authorizer.Attributes) bool {
	if !among(rule.Verbs, a.GetVerb()) {
		return false
	}
	if !a.IsResourceRequest() {
		return slices.ContainsFunc(rule.NonResourceURLs, func(pattern string) bool {
			return pattern == a.GetPath() || strings.HasSuffix(pattern, "*") &&
				strings.HasPrefix(a.GetPath(), strings.TrimRight(pattern, "*"))
		})
	}
	return among(rule.APIGroups, a.GetAPIGroup()) &&
		(among(rule.Resources, fullResource(a)) || a.GetSubresource() != "" && slices.Contains(rule.Resources, "*/"+a.GetSubresource())) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, a.GetName()))
}

func among(patterns []string, value string) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

func fullResource(a authorizer.Attributes) string {
	if a.GetSubresource() == "" {
		return a.GetResource()
	}
	return a.GetResource() + "/" + a.GetSubresource()
}
