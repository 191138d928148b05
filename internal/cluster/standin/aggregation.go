package standin

import (
	"context"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	"github.com/podsim/podsim/internal/cluster/rbac"
	"github.com/podsim/podsim/sim/trace"
)

// RoleAggregation names the stand-in that fills in the rules of aggregated ClusterRoles.
const RoleAggregation = "role-aggregation"

// It reads the server, since the default roles are older than any run, and in no stand-in's cache.
func newRoleAggregation(c *client) observer {
	roles := c.queue(func(ctx context.Context, _ key) error { return AggregateRoles(ctx, c.api()) })
	return func(ch change) {
		_, isRole := ch.object.(*rbacv1.ClusterRole)
		if mayAggregate(ch.object) || mayAggregate(ch.old) ||
			isRole && slices.ContainsFunc(list[*rbacv1.ClusterRole](c.world, ""), rbac.Aggregates) {
			roles.now(key{})
		}
	}
}

// MayAggregate reports whether a new object calls for [AggregateRoles].
func MayAggregate(o *trace.Object) bool { return mayAggregate(view(o).object) }

// A bare API server has nothing that fills in its own admin, edit and view, so a binding to one counts too.
func mayAggregate(o object) bool {
	bound := ""
	switch o := o.(type) {
	case *rbacv1.ClusterRole:
		for label := range o.Labels {
			if strings.HasPrefix(label, rbacv1.GroupName+"/aggregate-to-") {
				return true
			}
		}
		return rbac.Aggregates(o)
	case *rbacv1.RoleBinding:
		bound = o.RoleRef.Name
	case *rbacv1.ClusterRoleBinding:
		bound = o.RoleRef.Name
	}
	return bound == "admin" || bound == "edit" || bound == "view"
}

// AggregateRoles brings every aggregated ClusterRole up to date.
func AggregateRoles(ctx context.Context, api kubernetes.Interface) error {
	roles := api.RbacV1().ClusterRoles()
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		all, err := roles.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, role := range rbac.Aggregate(all.Items) {
			if _, err := roles.Update(ctx, role, metav1.UpdateOptions{}); err != nil {
				return err
			}
		}
		return nil
	})
}
