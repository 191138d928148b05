package devworkspace

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/controller/internal/kube"
)

// report is what one pass found.
type report struct {
	conditions map[ConditionType]Condition
	mainURL    string
	// failure is an error that waiting will not cure.
	failure *failure
	// drained says that the workspace is scaled to zero and no replica is left.
	drained bool
	// alarm is when to look again at something that no watch will announce.
	alarm kube.Alarm
	// err ended the pass early.
	err error
}

type failure struct{ reason, message string }

func (r *report) observe(kind ConditionType, status corev1.ConditionStatus, reason, message string) {
	if r.conditions == nil {
		r.conditions = map[ConditionType]Condition{}
	}
	r.conditions[kind] = Condition{Type: kind, Status: status, Reason: reason, Message: message}
}

func (r *report) done(kind ConditionType, message string) {
	r.observe(kind, corev1.ConditionTrue, "Done", message)
}

func (r *report) waiting(kind ConditionType, reason, message string) {
	r.observe(kind, corev1.ConditionFalse, reason, message)
}

func (r *report) warn(reason, message string) {
	r.observe(Warning, corev1.ConditionTrue, reason, message)
}

// inconclusive marks an error that leaves a pass in doubt about the cluster, so that it writes no status.
// A failed write to a child is different: it shows that something the workspace needs is missing.
type inconclusive struct{ error }

func (e inconclusive) Unwrap() error { return e.error }

func (r *report) inDoubt() bool { return errors.As(r.err, &inconclusive{}) }
