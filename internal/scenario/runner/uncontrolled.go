package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/internal/webhooks"
	"github.com/podsim/podsim/sim/trace"
)

// firstRequestPatience is how long a controller that has been silent for a whole run gets to show that it is alive.
const firstRequestPatience = 10 * time.Second

// controlCheck makes sure that a run had a controller at work, without which it has judged nothing.
type controlCheck struct {
	*reader
	negatives *negatives
	prepared  *model.Prepared
	// served says that something has acted on a subject.
	served bool
	// missedCall says that a webhook was called after a fault had stopped the controller.
	stopped, missedCall bool
	// edited says that a step has patched something.
	edited bool
}

func (c *controlCheck) observe(entry *trace.Entry) {
	c.served = c.served || !model.Controlled(c.scenario.Target) && actsOnSubject(entry, c.scenario.Target.Kind())
	c.edited = c.edited || entry.Step != nil && entry.Step.Verb == "patch"
	if fault := entry.Fault; fault != nil {
		c.stopped = c.stopped || fault.Kind == "controller/stop"
		c.missedCall = c.missedCall || c.stopped && fault.Kind == webhooks.UnreachableFault
	}
}

// check returns an error if the run had no controller at work. outcome is how it ended otherwise.
func (c *controlCheck) check(ctx context.Context, outcome error, interactive bool) error {
	if failure, failed := errors.AsType[*result.Failure](outcome); outcome != nil && (!failed || brokeOnTheWay(failure)) {
		return nil // that says more
	}
	if !model.Controlled(c.scenario.Target) {
		return c.checkSubjectsServed(outcome != nil || interactive)
	}
	if interactive && c.missedCall { // A generated run may keep one that only serves webhooks down for all of its calls.
		return nil
	}
	// Or it may edit the subject so that nothing calls them, as by pausing a Deployment before its first pod.
	if interactive && c.edited && slices.ContainsFunc(c.prepared.Setup, webhooks.IsConfiguration) {
		return nil
	}
	// A controller that never wins its leader election asks for nothing but its Lease.
	asked := func() bool {
		return c.cluster.AnsweredWebhook() || slices.ContainsFunc(c.cluster.Requests(), func(r runspec.Request) bool {
			return !strings.HasPrefix(r.Resource, "leases")
		})
	}
	const pause = 100 * time.Millisecond
	for waited := time.Duration(0); outcome == nil && !asked() && waited < firstRequestPatience; waited += pause {
		if err := c.Pass(ctx, pause); err != nil {
			return err
		}
	}
	if asked() {
		return nil
	}
	return fmt.Errorf("nothing was judged: the controller of the target %q never made a request, Leases aside; "+
		"check that it uses the kubeconfig or the manager that podsim gives it", c.scenario.Target.Name)
}

// brokeOnTheWay tells what did happen, such as a panic or a wrong write, from what had failed to happen by the end.
func brokeOnTheWay(f *result.Failure) bool {
	return f.Violation != nil && f.Violation.Entry.Type != trace.Settled
}

// checkSubjectsServed is for a target that starts no controller. Its subjects may yet be served by a stand-in, by a
// controller deployed in the cluster, or by the scenario's own steps. If nothing does, rules, nevers and absents hold in vain.
func (c *controlCheck) checkSubjectsServed(judges bool) error {
	t := c.scenario.Target
	if t == nil || c.served || !c.scope.HasHad(t.Kind().Kind) {
		return nil
	}
	rules := &t.Rules
	judges = judges || len(c.negatives.all)+len(rules.Phases())+len(rules.Sticky)+len(rules.Invariants) > 0
	isCustom := slices.ContainsFunc(c.prepared.CRDs, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == t.Kind().Group
	})
	// A stand-in may not have had its turn at a subject of a built-in kind that was deleted at once.
	if !judges || !isCustom && (len(c.scope.World.List(t.Kind())) == 0 || model.SettleTime(c.scenario) == 0) {
		return nil
	}
	return fmt.Errorf(`nothing was judged: the target %q has no controller, and nothing acted on its %s; `+
		`give it "processes" or, in Go, a Controller`, t.Name, t.Kind().Kind)
}

// actsOnSubject reports whether an entry shows a change to an object of a kind, or something that one owns.
func actsOnSubject(entry *trace.Entry, kind schema.GroupKind) bool {
	if entry.Object == nil {
		return false
	}
	if entry.Object.GroupKind() == kind {
		return entry.Type == trace.Modified
	}
	for _, owner := range entry.Object.Meta().OwnerReferences {
		if owner.Kind == kind.Kind {
			return true
		}
	}
	return false
}
