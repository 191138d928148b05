package verbs

import (
	"context"
	"math"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// Delete deletes an object.
type Delete struct {
	Object *Selector      `json:"object,omitempty"`
	Grace  *time.Duration `json:"grace,omitempty"`
	// Force is a grace of zero.
	Force       bool        `json:"force,omitempty"`
	Propagation Propagation `json:"propagation,omitempty"`
}

// Propagation says what a deletion does to dependents. The default is Background.
type Propagation string

// The propagation policies.
const (
	Background Propagation = "background"
	Foreground Propagation = "foreground"
	Orphan     Propagation = "orphan"
)

// Values lists the valid values.
func (Propagation) Values() []string { return []string{"background", "foreground", "orphan"} }

func init() {
	define(verb[Delete]{
		name: "delete", help: "Deletes an object.",
		object: func(d *Delete) **Selector { return &d.Object },
		check: func(c Checker, at yamlfile.Path, d *Delete) {
			c.Object(at, d.Object)
			c.Conflict(d.Force && d.Grace != nil && *d.Grace > 0, at, "force", "grace")
		},
		shared:  func(d *Delete) bool { return picksShared(d.Object) },
		play:    playDelete,
		faults:  deleteFaults,
		simpler: func(d Delete) []Delete { return []Delete{{Object: d.Object}} },
	})
}

// Names of the varieties that others ask about.
const (
	DeleteSubject = "delete/subject"
	deleteByForce = "delete/force"
)

func deleteFaults(*Knowledge) []Fault {
	pod := func(d Dice) Step { return Step{Delete: &Delete{Grace: Choose(d, "grace", nil, nil, new(time.Second))}} }
	subject := func(d Dice) Step {
		return Step{Delete: &Delete{Propagation: Choose(d, "propagation", "", "", Foreground)}}
	}
	return []Fault{
		{Name: "delete", Weight: 2, SoakWeight: 20, Aim: AtPod, Draw: drawing(pod)},
		{Name: deleteByForce, Weight: 1, SoakWeight: 10, Aim: AtPod, Draw: always(Step{Delete: &Delete{Force: true}})},
		{Name: DeleteSubject, Weight: 2, Aim: AtSubject, Draw: drawing(subject)},
		{Name: "delete/owned", Weight: 1, Aim: AtOwned, Draw: always(Step{Delete: &Delete{}})},
	}
}

func playDelete(ctx context.Context, r *Run, d *Delete) error {
	target, err := r.existing(ctx, d.Object)
	if err != nil {
		return err
	}
	fault := trace.Fault{Kind: "delete", Object: target.String(), UID: target.Meta().UID}
	policy := metav1.DeletePropagationBackground
	if d.Propagation != "" {
		policy = metav1.DeletionPropagation(strings.ToUpper(string(d.Propagation[:1])) + string(d.Propagation[1:]))
		fault.Detail = string(d.Propagation)
	}
	options := []client.DeleteOption{client.PropagationPolicy(policy), client.Preconditions{UID: &fault.UID}}
	switch {
	case d.Force:
		fault.Kind, options = deleteByForce, append(options, client.GracePeriodSeconds(0))
	case d.Grace != nil:
		options = append(options, client.GracePeriodSeconds(math.Ceil(d.Grace.Seconds())))
	}
	r.record(fault)
	if err := r.write(ctx, func() error { return r.client().Delete(ctx, handle(target), options...) }); err != nil {
		return r.refused(err)
	}
	if err := r.Cluster.AwaitAdmission(ctx, target.GroupKind().Kind); err != nil {
		return err
	}
	return r.written(ctx, target)
}
