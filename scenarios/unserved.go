package scenarios

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// firstRequestPatience is how long a controller that has been silent for a whole run gets to show that it is alive.
const firstRequestPatience = 10 * time.Second

// checkController returns an error if the run had no controller at work. outcome is how it ended otherwise.
func (s *Session) checkController(ctx context.Context, outcome error, improvised bool) error {
	if failure, failed := errors.AsType[*Failure](outcome); outcome != nil && (!failed || failure.brokeOnTheWay()) {
		return nil // that says more
	}
	if s.spec.Controller == nil {
		return s.checkSubjectsServed(outcome != nil || improvised)
	}
	// A controller that never wins its leader election asks for nothing but its Lease.
	asked := func() bool {
		return slices.ContainsFunc(s.cluster.Requests(), func(r sim.Request) bool { return !strings.HasPrefix(r.Resource, "leases") })
	}
	const pause = 100 * time.Millisecond
	for waited := time.Duration(0); outcome == nil && !asked() && waited < firstRequestPatience; waited += pause {
		if _, err := s.await(ctx, pause, func(*trace.Entry) (bool, error) { return false, nil }); err != nil {
			return err
		}
	}
	if asked() {
		return nil
	}
	return fmt.Errorf("nothing was judged: the controller of the target %q never made a request, Leases aside; "+
		"check that it uses the kubeconfig or the manager that podsim gives it", s.scenario.Target.Name)
}

// brokeOnTheWay tells what did happen, such as a panic or a wrong write, from what had failed to happen by the end.
func (f *Failure) brokeOnTheWay() bool {
	return f.Violation != nil && f.Violation.Entry.Type != trace.Settled
}

// checkSubjectsServed is for a target that starts no controller. Its subjects may yet be served by a stand-in, by a
// controller deployed in the cluster, or by the scenario's own steps. If nothing does, rules, nevers and absents hold in vain.
func (s *Session) checkSubjectsServed(judges bool) error {
	t := s.scenario.Target
	if t == nil || s.served || len(s.view.ever[t.Kind().Kind]) == 0 {
		return nil
	}
	rules := &t.Rules
	judges = judges || len(s.negatives)+len(rules.Phases())+len(rules.Sticky)+len(rules.Invariants) > 0
	isCustom := slices.ContainsFunc(s.prepared.crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == t.Kind().Group
	})
	// A stand-in may not have had its turn at a subject of a built-in kind that was deleted at once.
	if !judges || !isCustom && (len(s.World().List(t.Kind())) == 0 || s.scenario.settle() == 0) {
		return nil
	}
	return fmt.Errorf(`nothing was judged: the target %q has no controller, and nothing acted on its %s; `+
		`give it "processes" or, in Go, a Controller`, t.Name, t.Kind().Kind)
}

// serves reports whether an entry shows that something acts on the subjects.
func (s *Session) serves(entry *trace.Entry) bool {
	if entry.Object == nil {
		return false
	}
	kind := s.scenario.Target.Kind()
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
