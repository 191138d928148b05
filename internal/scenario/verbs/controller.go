package verbs

import (
	"context"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

type controllerFault = runspec.ControllerFault

func init() {
	define(verb[controllerFault]{
		name: "controller", help: "Restarts, crashes, stops or starts the controller.", form: Form{Word: "action"},
		removesNothing: true, onController: true,
		check: func(c Checker, at yamlfile.Path, f *controllerFault) {
			needAction(c, at, f.Action)
			checkRequests(c, at, f.After)
		},
		play: func(_ context.Context, r *Run, f *controllerFault) error {
			if f.After == nil {
				return r.arm(Armed{Armed: r.Cluster.FaultController(*f), Idle: "the controller was in that state already"})
			}
			return r.arm(Armed{Armed: r.Cluster.FaultController(*f), Idle: noMatchingRequest, NeedsRequest: true})
		},
		faults: controllerFaults,
		undo: func(f *controllerFault) []Step {
			if f.Action != runspec.Stop {
				return nil
			}
			return []Step{controllerStep(runspec.Start, nil)}
		},
		simpler: func(f controllerFault) []controllerFault { return []controllerFault{{Action: f.Action}} },
		effect:  func(f trace.Fault) Effect { return Effect{Undoes: f.Kind == "controller/start"} },
	})
}

func controllerStep(action runspec.ControllerAction, after *runspec.Request) Step {
	return Step{Controller: &controllerFault{Action: action, After: after}}
}

func controllerFaults(k *Knowledge) []Fault {
	crash := func(d Dice) Step {
		if k.WritesNothing || k.Brief && OneIn(d, 2, "at once") {
			return controllerStep(runspec.Crash, nil)
		}
		return controllerStep(runspec.Crash, k.drawWrite(d))
	}
	stop := func(d Dice) Step { return controllerStep(runspec.Stop, k.drawAfter(d, 2)) }
	return []Fault{
		{Name: "controller/crash", Weight: 3, SoakWeight: 15, Early: true, Draw: drawing(crash)},
		{Name: "controller/stop", Weight: 3, SoakWeight: 3, SoakLasts: controllerOutage, Early: true, Draw: drawing(stop)},
		{Name: "controller/restart", Weight: 1, SoakWeight: 4, Early: true, Draw: always(controllerStep(runspec.Restart, nil))},
	}
}
