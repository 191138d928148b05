package explore

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A fault is one kind of move.
type fault struct {
	name   string // as in the trace
	weight int
	// early faults make sense before the first subject exists.
	early bool
	draw  func(dice) move
}

type step = scenarios.Step

func aimed(at aim, steps ...step) move { return move{steps: steps, aim: at} }

// faults returns every kind of move that the target does not avoid.
func (e *Explorer) faults() []fault {
	all := slices.Concat(e.podFaults(), e.objectFaults(), e.nodeFaults(), e.controllerFaults())
	return slices.DeleteFunc(all, func(f fault) bool { return e.avoids(f.name) })
}

func (e *Explorer) avoids(name string) bool {
	verb, _, _ := strings.Cut(name, "/")
	return slices.Contains(e.target.Exploration.Avoid, name) || slices.Contains(e.target.Exploration.Avoid, verb)
}

func (e *Explorer) podFaults() []fault {
	if len(e.survey.containers) == 0 {
		return nil
	}
	evict := func(by scenarios.Evictor) fault {
		return fault{name: "evict/" + string(by), weight: 1, draw: func(d dice) move {
			evict := &scenarios.Evict{By: by}
			if by == scenarios.ByKubelet {
				evict.Outcome = choose(d, "outcome", "", kubeletfake.EvictUnknown, kubeletfake.EvictSucceeded)
			}
			return aimed(atPod, step{Evict: evict})
		}}
	}
	return []fault{
		{name: "exit", weight: 5, draw: func(d dice) move {
			return aimed(atContainer, step{Exit: &scenarios.Exit{Code: e.drawExitCode(d), Message: e.drawMessage(d)}})
		}},
		{name: "kill", weight: 2, draw: func(dice) move { return aimed(atContainer, step{Kill: &scenarios.Kill{}}) }},
		{name: "kill/sandbox", weight: 1, draw: func(dice) move { return aimed(atPod, step{Kill: &scenarios.Kill{Sandbox: true}}) }},
		{name: "oomKill", weight: 2, draw: func(dice) move { return aimed(atContainer, step{OOMKill: &scenarios.Container{}}) }},
		{name: "loseContainer", weight: 1, draw: func(dice) move { return aimed(atContainer, step{LoseContainer: &scenarios.Container{}}) }},
		{name: "probe", weight: 3, draw: func(d dice) move {
			probe := choose(d, "probe", scenarios.Probe{Readiness: new(false)}, scenarios.Probe{Readiness: new(false)}, scenarios.Probe{Liveness: new(false)})
			return aimed(atContainer, step{Probe: &probe})
		}},
		evict(scenarios.ByAPI), evict(scenarios.ByPreemption), evict(scenarios.ByKubelet),
		{name: "delete", weight: 2, draw: func(d dice) move {
			return aimed(atPod, step{Delete: &scenarios.Delete{Grace: choose(d, "grace", nil, nil, new(time.Second))}})
		}},
		{name: "delete/force", weight: 1, draw: func(dice) move { return aimed(atPod, step{Delete: &scenarios.Delete{Force: true}}) }},
		// What an impatient administrator does to a pod that will not go.
		{name: "patch", weight: 3, draw: func(d dice) move {
			strip := step{Patch: &scenarios.Patch{Merge: scenarios.Fields{"metadata": map[string]any{"finalizers": nil}}}}
			if e.avoids("delete/force") || d.oneIn(4, "finalizers only") {
				return aimed(atPod, strip)
			}
			return aimed(atPod, step{Delete: &scenarios.Delete{Force: true}}, strip)
		}},
	}
}

func (e *Explorer) drawExitCode(d dice) int32 {
	return choose(d, "exit code", append([]int32{1, 0, 0, 137, 255, 143}, e.target.Exploration.ExitCodes...)...)
}

func (e *Explorer) drawMessage(d dice) string {
	if !d.oneIn(2, "has message") {
		return ""
	}
	return choose(d, "message", append([]string{"it broke\n"}, e.target.Exploration.Messages...)...)
}

func (e *Explorer) objectFaults() []fault {
	faults := []fault{
		{name: "create", weight: 2, draw: e.drawCreate},
		{name: "delete/subject", weight: 2, draw: func(d dice) move {
			return aimed(atSubject, step{Delete: &scenarios.Delete{Propagation: choose(d, "propagation", "", "", scenarios.Foreground)}})
		}},
		{name: "delete/owned", weight: 1, draw: func(dice) move { return aimed(atOwned, step{Delete: &scenarios.Delete{}}) }},
	}
	for _, name := range slices.Sorted(maps.Keys(e.target.Actions)) {
		faults = append(faults, fault{name: "do/" + name, weight: 3, draw: func(d dice) move {
			return aimed(atSubject, step{Do: &scenarios.Do{Action: name, Args: drawArgs(d, name, e.target.Actions[name].Params, 2)}})
		}})
	}
	for _, own := range e.target.Exploration.Steps {
		faults = append(faults, fault{name: "steps", weight: 2, draw: func(dice) move { return aimed(aimOf(own), own) }})
	}
	return faults
}

// aimOf says what one of the target's own steps leaves open.
func aimOf(s step) aim {
	at := containerOf(&s)
	switch {
	case at != nil && at.Pod == nil && at.Name == "":
		return atContainer
	case at != nil && at.Pod == nil:
		return atPod
	case s.Node != nil && s.Node.Name == "" && s.Node.Of == nil:
		return atNode
	case s.Create != nil:
		return atNewSubject
	}
	if object := objectOf(&s); object != nil && *object == nil {
		return atSubject
	}
	return atNothing
}

func (e *Explorer) nodeFaults() []fault {
	var faults []fault
	for action, weight := range map[scenarios.NodeAction]int{
		scenarios.NodeReboot: 2, scenarios.NodeDown: 2, scenarios.NodeDelete: 2, scenarios.NodeCordon: 1, scenarios.NodeStopRuntime: 1,
	} {
		faults = append(faults, fault{name: "node/" + string(action), weight: weight, early: action == scenarios.NodeCordon, draw: func(dice) move {
			return aimed(atNode, step{Node: &scenarios.Node{Action: action}})
		}})
	}
	slices.SortFunc(faults, func(a, b fault) int { return strings.Compare(a.name, b.name) })
	return faults
}

func (e *Explorer) controllerFaults() []fault {
	if len(e.survey.writes) == 0 {
		return nil
	}
	var faults []fault
	add := func(name string, weight int, draw func(dice) step) {
		faults = append(faults, fault{name: name, weight: weight, early: true, draw: func(d dice) move { return aimed(atNothing, draw(d)) }})
	}
	for _, failure := range []sim.Failure{sim.Error, sim.Conflict, sim.LostResponse, sim.Throttle, sim.Timeout} {
		weight := 2
		if failure == sim.Throttle || failure == sim.Timeout {
			weight = 1
		}
		add("api/"+string(failure), weight, func(d dice) step { return step{API: e.drawAPIFault(d, failure)} })
	}
	watched := append([]string{""}, e.survey.watched...)
	add("watch/hold", 3, func(d dice) step {
		return step{Watch: &sim.WatchFault{Resource: choose(d, "watched", watched...), Hold: true, After: e.drawAfter(d, 2)}}
	})
	add("watch/lag", 2, func(d dice) step {
		return step{Watch: &sim.WatchFault{Resource: choose(d, "watched", watched...), Lag: choose(d, "lag", e.pace.lags...), After: e.drawAfter(d, 4)}}
	})
	add("controller/crash", 3, func(d dice) step {
		return step{Controller: &sim.ControllerFault{Action: sim.Crash, After: e.drawWrite(d)}}
	})
	add("controller/stop", 3, func(d dice) step {
		return step{Controller: &sim.ControllerFault{Action: sim.Stop, After: e.drawAfter(d, 2)}}
	})
	add("controller/restart", 1, func(dice) step { return step{Controller: &sim.ControllerFault{Action: sim.Restart}} })
	return faults
}

func (e *Explorer) drawAPIFault(d dice, failure sim.Failure) *sim.APIFault {
	requests := append([]sim.Request{{Verb: sim.Write}}, e.survey.writes...)
	switch failure {
	case sim.Conflict: // nobody else would create the controller's own objects
		requests = slices.DeleteFunc(requests[1:], func(r sim.Request) bool { return r.Verb == sim.Create })
		requests = append(requests, sim.Request{Verb: sim.Update})
		for i, r := range requests {
			// The share of a write that carries no version goes to whichever update does.
			if !slices.Contains(e.survey.conflictable, r) {
				requests[i] = sim.Request{Verb: sim.Update}
			}
		}
	case sim.LostResponse: // a read that is lost has no effect, and so adds nothing to an error
	default:
		requests = slices.Concat(requests, e.survey.writes, e.survey.reads)
	}
	r := choose(d, "request", requests...)
	return &sim.APIFault{Verb: r.Verb, Resource: r.Resource, Fault: failure, Times: choose(d, "times", 0, 0, 0, 2, 3, 12), After: e.drawAfter(d, 3)}
}

// drawAfter aims a fault just after one of the controller's writes, one time in rarity.
func (e *Explorer) drawAfter(d dice, rarity int) *sim.Request {
	if !d.oneIn(rarity, "after a write") {
		return nil
	}
	return e.drawWrite(d)
}

func (e *Explorer) drawWrite(d dice) *sim.Request {
	write := choose(d, "write", append([]sim.Request{{Verb: sim.Write}}, e.survey.writes...)...)
	if write.Verb != sim.Create || d.oneIn(4, "later create") {
		write.Nth = choose(d, "nth", 0, 0, 0, 2, 2, 3, 4, 6)
	}
	return &write
}
