package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Aggregates reports whether a role, which may be nil, takes its rules from others.
func Aggregates(role *rbacv1.ClusterRole) bool {
	return role != nil && role.AggregationRule != nil && len(role.AggregationRule.ClusterRoleSelectors) > 0
}

// Aggregate gives each role that aggregates the rules of those that it selects, and returns the roles that this has
// changed. All must be sorted by name.
func Aggregate(all []rbacv1.ClusterRole) (changed []*rbacv1.ClusterRole) {
	// Roles may select roles that aggregate in turn. In a circle they could reorder each other's rules for ever.
	for round, again := 0, true; again && round < len(all); round++ {
		again = false
		for i := range all {
			role := &all[i]
			if !Aggregates(role) {
				continue
			}
			if rules := collect(role, all); !equality.Semantic.DeepEqual(rules, role.Rules) {
				if role.Rules, again = rules, true; !slices.Contains(changed, role) {
					changed = append(changed, role)
				}
			}
		}
	}
	return changed
}

func collect(role *rbacv1.ClusterRole, all []rbacv1.ClusterRole) (rules []rbacv1.PolicyRule) {
	for _, term := range role.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&term)
		if err != nil { // Validation lets none through.
			continue
		}
		for _, other := range all {
			if other.Name == role.Name || !selector.Matches(labels.Set(other.Labels)) {
				continue
			}
			for _, rule := range other.Rules {
				if !slices.ContainsFunc(rules, func(r rbacv1.PolicyRule) bool { return same(&r, &rule) }) {
					rules = append(rules, rule)
				}
			}
		}
	}
	return rules
}

func same(a, b *rbacv1.PolicyRule) bool {
	return slices.Equal(a.Resources, b.Resources) && slices.Equal(a.Verbs, b.Verbs) && slices.Equal(a.APIGroups, b.APIGroups) &&
		slices.Equal(a.ResourceNames, b.ResourceNames) && slices.Equal(a.NonResourceURLs, b.NonResourceURLs)
}
