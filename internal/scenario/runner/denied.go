package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/podsim/podsim/internal/cluster/faults"
	"github.com/podsim/podsim/internal/scenario/result"
	"github.com/podsim/podsim/sim/trace"
)

// denialCheck keeps a controller that RBAC has stopped from passing. One that goes on with its work may do without a rule.
type denialCheck struct {
	*reader
	begun, worked bool
	// workedSince holds, for each refusal, whether the controller has done some work after it.
	workedSince map[string]bool
}

func (c *denialCheck) observe(entry *trace.Entry) {
	switch {
	case entry.Type == trace.StepBegan:
		c.begun = true
	case entry.Type == trace.Refused:
		c.workedSince[entry.Refusal] = false
	case c.begun && entry.Actor == trace.ActorController && c.isWork(entry):
		c.worked = true
		for refusal := range c.workedSince {
			c.workedSince[refusal] = true
		}
	}
}

// isWork leaves out what a program does before its caches have synced: it elects a leader, and makes its webhooks' certificates.
func (c *denialCheck) isWork(entry *trace.Entry) bool {
	if entry.Object == nil || entry.Object.IsChatter() {
		return false
	}
	kind := entry.Object.GroupKind()
	prepares := kind.Group == admissionv1.GroupName || kind.Group == apiextensionsv1.GroupName ||
		kind.Kind == "Secret" && entry.Object.Meta().Namespace != c.scope.Namespace
	return !prepares || actsOnSubject(entry, c.scenario.Target.Kind())
}

// stalling returns the denials that still stand and after which the controller has got nowhere.
func (c *denialCheck) stalling() []faults.Denial {
	idle := !c.worked && c.scope.HasHad(c.scenario.Target.Kind().Kind)
	return slices.DeleteFunc(c.cluster.Denials(), func(d faults.Denial) bool {
		return d.Times == 0 || d.OnlyEvents || !idle && (!d.StarvesCache || c.workedSince[d.Text])
	})
}

// check is for a run that has otherwise passed. A controller that asks only once has taken no for an answer.
func (c *denialCheck) check(ctx context.Context) error {
	const pause = 100 * time.Millisecond
	for waited := time.Duration(0); ; waited += pause {
		stalling := c.stalling()
		if i := slices.IndexFunc(stalling, func(d faults.Denial) bool { return d.Times > 1 }); i >= 0 {
			return fmt.Errorf("nothing was judged: %s, keeps asking, and does no work without it", stalling[i].Text)
		}
		if len(stalling) == 0 || waited >= firstRequestPatience {
			return nil
		}
		if err := c.Pass(ctx, pause); err != nil {
			return err
		}
	}
}

// explainDenials names the missing rules in a failure, of which they may be the cause.
func explainDenials(r *result.Result, denials []faults.Denial) {
	if f := r.Failure; f != nil && r.Verdict != result.Skipped {
		if f.Summary = faults.Explain(f.Summary, denials); f.Violation != nil {
			f.Violation.Detail = faults.Explain(f.Violation.Detail, denials)
		}
	}
}
