package rbac

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"
)

var everything = []rbacv1.PolicyRule{
	{Verbs: []string{"*"}, APIGroups: []string{"*"}, Resources: []string{"*"}}, {Verbs: []string{"*"}, NonResourceURLs: []string{"*"}},
}

// PreventEscalation keeps a user from writing a role or a binding that grants more than the user has.
// The request's path has a name unless it is a POST. On creation, old is nil.
func (p *Policy) PreventEscalation(u user.Info, pathName string, obj, old metav1.Object) error {
	g := grant{p, u, obj, strings.ToLower(reflect.TypeOf(obj).Elem().Name()) + "s"}
	switch o := obj.(type) {
	case *rbacv1.Role:
		if !g.may("escalate", rbacv1.GroupName, "roles", pathName) {
			return g.forbidden(g.holds(o.Rules))
		}
	case *rbacv1.ClusterRole:
		if !g.may("escalate", rbacv1.GroupName, "clusterroles", pathName) {
			before, _ := old.(*rbacv1.ClusterRole)
			err := g.holds(o.Rules)
			if err == nil && (Aggregates(o) || Aggregates(before)) && g.holds(everything) != nil {
				err = errors.New("must have cluster-admin privileges to use the aggregationRule")
			}
			return g.forbidden(err)
		}
	case *rbacv1.RoleBinding:
		return g.bind(o.RoleRef)
	case *rbacv1.ClusterRoleBinding:
		return g.bind(o.RoleRef)
	}
	return nil
}

// A grant is a user's write of a role or a binding.
type grant struct {
	policy *Policy
	user   user.Info
	object metav1.Object
	// resource is the object's. A real server names it in place of a missing role's, too.
	resource string
}

func (g grant) may(verb, group, resource, name string) bool {
	decision, _, _ := g.policy.Authorize(context.Background(), authorizer.AttributesRecord{
		User: g.user, Verb: verb, ResourceRequest: true, APIGroup: group, Resource: resource, Namespace: g.object.GetNamespace(),
		Name: name,
	})
	return decision == authorizer.DecisionAllow
}

func (g grant) forbidden(cause error) error {
	if cause == nil {
		return nil
	}
	return apierrors.NewForbidden(rbacv1.Resource(g.resource), g.object.GetName(), cause)
}

func (g grant) bind(role rbacv1.RoleRef) error {
	if role.Kind != "Role" && role.Kind != "ClusterRole" {
		return fmt.Errorf("unsupported role reference kind: %q", role.Kind)
	}
	roles := strings.ToLower(role.Kind) + "s"
	if g.may("bind", role.APIGroup, roles, role.Name) {
		return nil
	}
	rules, found := g.policy.current().rulesOf(role, g.object.GetNamespace())
	if !found {
		return apierrors.NewNotFound(rbacv1.Resource(g.resource), role.Name)
	}
	return g.forbidden(g.holds(rules))
}

// holds says which of the rules the user lacks.
func (g grant) holds(rules []rbacv1.PolicyRule) error {
	own, unresolved := g.policy.RulesFor(g.user, g.object.GetNamespace())
	covered, lacking := validation.Covers(own, rules)
	if covered {
		return nil
	}
	var lines []string
	for _, rule := range mergeVerbs(lacking) {
		lines = append(lines, describe(rule))
	}
	slices.Sort(lines)
	text := fmt.Sprintf("user %q (groups=%q) %s\n%s", g.user.GetName(), g.user.GetGroups(), grantsTooMuch,
		strings.Join(slices.Compact(lines), "\n"))
	if unresolved != nil {
		text += fmt.Sprintf("; resolution errors: [%s]", roleKinds.ReplaceAllString(unresolved.Error(), g.resource+".rbac."))
	}
	return errors.New(text)
}

var roleKinds = regexp.MustCompile(`\b(cluster)?role\.rbac\.`)

const grantsTooMuch = "is attempting to grant RBAC permissions not currently held:"

// mergeVerbs joins the rules that are about the same resource. Each has one of everything.
func mergeVerbs(rules []rbacv1.PolicyRule) (merged []rbacv1.PolicyRule) {
	for _, rule := range rules {
		i := slices.IndexFunc(merged, func(m rbacv1.PolicyRule) bool {
			return len(rule.NonResourceURLs) == 0 && slices.Equal(m.APIGroups, rule.APIGroups) &&
				slices.Equal(m.Resources, rule.Resources) &&
				slices.Equal(m.ResourceNames, rule.ResourceNames)
		})
		if i < 0 {
			merged = append(merged, rule)
		} else {
			merged[i].Verbs = slices.Concat(merged[i].Verbs, rule.Verbs)
		}
	}
	return merged
}

func describe(rule rbacv1.PolicyRule) string {
	var parts []string
	add := func(name string, values []string) {
		if len(values) > 0 {
			parts = append(parts, fmt.Sprintf("%s:%q", name, values))
		}
	}
	add("APIGroups", rule.APIGroups)
	add("Resources", rule.Resources)
	add("NonResourceURLs", rule.NonResourceURLs)
	add("ResourceNames", rule.ResourceNames)
	add("Verbs", rule.Verbs)
	return "{" + strings.Join(parts, ", ") + "}"
}
