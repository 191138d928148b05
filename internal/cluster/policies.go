package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/cluster/standin"
	"github.com/podsim/podsim/sim/trace"
)

const (
	// quotaLimit is how long a quota may go without a status. kube-controller-manager can be that slow to start.
	quotaLimit = time.Minute
	// policyLag is ample for a real API server to hear of its own write. It judges requests from a cache.
	policyLag = 100 * time.Millisecond
)

var (
	quotaKind      = schema.GroupKind{Kind: "ResourceQuota"}
	limitRangeKind = schema.GroupKind{Kind: "LimitRange"}
)

// policies follows the quotas, limits and roles that the scenario has written, until they are in force. It takes no turns.
type policies struct {
	written, aggregate bool
	// uncounted holds the names of the quotas whose status is not yet their spec.
	uncounted map[types.UID]string
}

func isPolicy(kind schema.GroupKind) bool {
	return kind == quotaKind || kind == limitRangeKind || kind.Group == rbacv1.GroupName
}

func (*policies) Due() (time.Time, bool)     { return time.Time{}, false }
func (*policies) Step(context.Context) error { return nil }

func (p *policies) Observe(c trace.Change) {
	if c.Actor != trace.ActorScenario && len(p.uncounted) == 0 {
		return
	}
	kind := c.Object.GroupKind()
	if c.Actor == trace.ActorScenario && isPolicy(kind) {
		p.written, p.aggregate = true, p.aggregate || standin.MayAggregate(c.Object)
	}
	if kind != quotaKind {
		return
	}
	switch q := trace.As[corev1.ResourceQuota](c.Object); {
	case c.Type == trace.Deleted || equality.Semantic.DeepEqual(q.Spec.Hard, q.Status.Hard):
		delete(p.uncounted, q.UID)
	case c.Actor == trace.ActorScenario:
		p.uncounted[q.UID] = q.Name
	}
}

// enforceSetup has the set-up's policies in force before the controller starts.
func (c *Cluster) enforceSetup(ctx context.Context) error {
	c.policies = &policies{uncounted: map[types.UID]string{}}
	c.driver.add("policies", c.policies)
	// A run that shares a live cluster is not shown what it has made outside its namespace.
	for _, manifest := range c.spec.Setup {
		if kind := manifest.GroupVersionKind().GroupKind(); isPolicy(kind) && !c.parts.virtual() {
			c.policies.written, c.policies.aggregate = true, c.policies.aggregate || standin.MayAggregate(trace.NewObject(manifest))
		}
	}
	if !slices.ContainsFunc(c.spec.Setup, func(o *unstructured.Unstructured) bool { return isPolicy(o.GroupVersionKind().GroupKind()) }) {
		return nil
	}
	if err := c.awaitWrites(ctx); err != nil {
		return err
	}
	if err := c.driver.catchUp(); err != nil {
		return err
	}
	return Controls{c}.EnforcePolicies(ctx)
}

func (c *Cluster) awaitWrites(ctx context.Context) error {
	if c.parts.AwaitWrites == nil {
		return nil
	}
	return c.parts.AwaitWrites(ctx)
}

// EnforcePolicies lets the cluster run until the quotas, limits and roles that the scenario has written are in force.
func (c Controls) EnforcePolicies(ctx context.Context) error {
	p := c.policies
	if !p.written {
		return nil
	}
	runs := func(standIn string) bool {
		return c.parts.RealControlPlane || !slices.Contains(c.spec.Without, standIn)
	}
	if p.aggregate && runs(standin.RoleAggregation) {
		if err := standin.AggregateRoles(ctx, c.parts.Clients.Typed(standin.RoleAggregation)); err != nil {
			c.driver.log(fmt.Sprintf("[%s] %v", standin.RoleAggregation, err)) // The stand-in tries again.
		}
	}
	p.written, p.aggregate = false, false
	if len(p.uncounted) > 0 && runs(standin.Quotas) {
		if err := c.driver.runUntil(ctx, c.Now()+quotaLimit, func() bool { return len(p.uncounted) == 0 }); err != nil {
			return err
		}
		for _, name := range p.uncounted {
			return fmt.Errorf("the ResourceQuota %s had no status after %s, so it would not bind", name, quotaLimit)
		}
	}
	if !c.parts.virtual() {
		time.Sleep(policyLag)
	}
	return nil
}
