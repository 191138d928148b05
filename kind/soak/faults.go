package soak

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// A fault is something that a storm may do.
type fault struct {
	name   string
	weight int
	// avoidedAs is its name in a target's Avoid, if that is another.
	avoidedAs string
	// aim returns nil if there is nothing to strike now. A birth fault has a mark instead.
	aim  func(*soak) *move
	mark string
}

// healthyBirth is the weight of an object's pods following no script of the soak's.
const healthyBirth = 80

type step = scenarios.Step

func faultsOf(target *scenarios.Target) []fault {
	faults := []fault{
		{name: "exit", weight: 40, aim: onContainer(exit)},
		{name: "kill", weight: 30, aim: onContainer(func(_ *soak, c scenarios.Container) step { return step{Kill: &scenarios.Kill{Container: c}} })},
		{name: "kill/sandbox", weight: 10, aim: onContainer(func(_ *soak, c scenarios.Container) step {
			return step{Kill: &scenarios.Kill{Container: c, Sandbox: true}}
		})},
		{name: "oomKill", weight: 25, aim: onContainer(func(_ *soak, c scenarios.Container) step { return step{OOMKill: &c} })},
		{name: "loseContainer", weight: 10, aim: onContainer(func(_ *soak, c scenarios.Container) step { return step{LoseContainer: &c} })},
		{name: "probe", weight: 15, aim: failReadiness},
		{name: "evict/api", weight: 15, aim: evict(scenarios.ByAPI)},
		{name: "evict/kubelet", weight: 8, aim: evict(scenarios.ByKubelet)},
		{name: "delete", weight: 20, aim: deletePod(false)},
		{name: "delete/force", weight: 10, aim: deletePod(true)},
		{name: "node/reboot", weight: 4, aim: onNode(scenarios.NodeReboot, "", 0)},
		{name: "node/down", weight: 3, aim: onNode(scenarios.NodeDown, scenarios.NodeUp, 80*time.Second)},
		{name: "node/delete", weight: 1, aim: onNode(scenarios.NodeDelete, scenarios.NodeUp, 80*time.Second)},
		{name: "node/stopRuntime", weight: 2, aim: onNode(scenarios.NodeStopRuntime, scenarios.NodeStartRuntime, 40*time.Second)},
		{name: "node/cordon", weight: 2, aim: onNode(scenarios.NodeCordon, scenarios.NodeUncordon, 20*time.Second)},
		{name: "watch/lag", weight: 6, aim: onWatch(sim.WatchFault{Lag: 3 * time.Second})},
		{name: "watch/hold", weight: 6, aim: onWatch(sim.WatchFault{Hold: true})},
		{name: "controller/crash", weight: 15, aim: onController(sim.Crash)},
		{name: "controller/restart", weight: 4, aim: onController(sim.Restart)},
		{name: "controller/stop", weight: 3, aim: onController(sim.Stop)},
	}
	for _, failure := range sim.Error.Values() {
		faults = append(faults, fault{name: "api/" + failure, weight: 8, aim: onAPI(sim.Failure(failure))})
	}
	for _, name := range slices.Sorted(maps.Keys(target.Actions)) {
		faults = append(faults, fault{name: "do/" + name, weight: 6, aim: act(name)})
	}
	for _, f := range birthFaults {
		faults = append(faults, fault{name: f.name, weight: 6, avoidedAs: f.avoidedAs, mark: f.mark})
	}
	return faults
}

// Faults returns the default weight of each fault that a soak of the target may choose.
func Faults(target *scenarios.Target) map[string]int {
	faults, _ := weigh(target, nil) // only given weights can be wrong
	weights := map[string]int{}
	for _, f := range faults {
		weights[f.name] = f.weight
	}
	return weights
}

// avoids reports whether the target avoids a fault, or its whole verb.
func avoids(target *scenarios.Target, name string) bool {
	verb, _, _ := strings.Cut(name, "/")
	return slices.Contains(target.Exploration.Avoid, name) || slices.Contains(target.Exploration.Avoid, verb)
}

func weigh(target *scenarios.Target, weights map[string]int) ([]fault, error) {
	faults := faultsOf(target)
	set := func(name string, weight int) (known bool) {
		for i, f := range faults {
			if f.name == name || strings.HasPrefix(f.name, name+"/") {
				faults[i].weight, known = weight, true
			}
		}
		return known
	}
	for i, f := range faults {
		if avoids(target, cmp.Or(f.avoidedAs, f.name)) {
			faults[i].weight = 0
		}
	}
	// In this order a variety comes after its verb, and so wins.
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		const heaviest = 1_000_000
		if weights[name] < 0 || weights[name] > heaviest {
			return nil, fmt.Errorf("the weight of %s must be from 0 to %d", name, heaviest)
		}
		if !set(name, weights[name]) {
			return nil, fmt.Errorf("unknown fault %q; choose from %s", name, strings.Join(slices.Sorted(maps.Keys(Faults(target))), ", "))
		}
	}
	return faults, nil
}

// draw picks a birth fault, which is most often none, or else one of the others.
func (s *soak) draw(birth bool) *fault {
	weight := func(f fault) int {
		if (f.mark != "") != birth {
			return 0
		}
		return f.weight
	}
	total := 0
	if birth {
		total = healthyBirth
	}
	for _, f := range s.faults {
		total += weight(f)
	}
	left := s.random.IntN(max(total, 1))
	for i, f := range s.faults {
		if left -= weight(f); left < 0 {
			return &s.faults[i]
		}
	}
	return nil
}

func onContainer(strike func(*soak, scenarios.Container) step) func(*soak) *move {
	return func(s *soak) *move {
		victims := s.victims()
		if len(victims) == 0 {
			return nil
		}
		v := oneOf(s, victims...)
		v.step = strike(s, v.container)
		return &v.move
	}
}

func exit(s *soak, c scenarios.Container) step {
	e := s.target.Exploration
	return step{Exit: &scenarios.Exit{
		Container: c,
		Code:      oneOf(s, append([]int32{0, 1, 2, 137, 143, 255}, e.ExitCodes...)...),
		Message:   oneOf(s, append([]string{"", "", "something broke\n"}, e.Messages...)...),
	}}
}

func evict(by scenarios.Evictor) func(*soak) *move {
	return onContainer(func(_ *soak, c scenarios.Container) step {
		return step{Evict: &scenarios.Evict{Container: scenarios.Container{Pod: c.Pod}, By: by}}
	})
}

func deletePod(force bool) func(*soak) *move {
	return onContainer(func(_ *soak, c scenarios.Container) step {
		return step{Delete: &scenarios.Delete{Object: c.Pod, Force: force}}
	})
}

func failReadiness(s *soak) *move {
	victims := slices.DeleteFunc(s.victims(), func(v victim) bool { return v.spec.ReadinessProbe == nil })
	if len(victims) == 0 {
		return nil
	}
	v := oneOf(s, victims...)
	cure := v.move
	cure.step = step{Probe: &scenarios.Probe{Container: v.container, Readiness: new(true)}}
	v.step = step{Probe: &scenarios.Probe{Container: v.container, Readiness: new(false)}}
	v.cure, v.lasts = &cure, s.between(5*time.Second, 20*time.Second)
	return &v.move
}

func onNode(action, cure scenarios.NodeAction, longest time.Duration) func(*soak) *move {
	return func(s *soak) *move {
		if s.troubledNode() != "" {
			return nil
		}
		name := runspec.NodeName(1 + s.random.IntN(s.Nodes))
		m := &move{step: step{Node: &scenarios.Node{Action: action, Name: name}}}
		if cure != "" {
			m.cure, m.lasts = &move{step: step{Node: &scenarios.Node{Action: cure, Name: name}}}, s.between(longest/4, longest)
		}
		return m
	}
}

// isImpaired reports whether the controller is stopped or its cache behind.
func (s *soak) isImpaired() bool {
	return slices.ContainsFunc(s.cures, func(cure move) bool { return cure.step.Node == nil && cure.pod == "" })
}

func onWatch(f sim.WatchFault) func(*soak) *move {
	return func(s *soak) *move {
		if s.isImpaired() {
			return nil
		}
		watch, cure := f, step{Clear: &scenarios.Clear{}}
		watch.Resource = oneOf(s, "", "pods")
		if watch.Hold {
			cure = step{Watch: &sim.WatchFault{Resource: watch.Resource, Release: oneOf(s, sim.ReleaseAll, sim.ReleaseLatest)}}
		}
		return &move{step: step{Watch: &watch}, cure: &move{step: cure}, lasts: s.between(3*time.Second, 12*time.Second)}
	}
}

func onController(action sim.ControllerAction) func(*soak) *move {
	return func(s *soak) *move {
		if s.isImpaired() {
			return nil
		}
		m := &move{step: step{Controller: &sim.ControllerFault{Action: action}}}
		switch {
		case action == sim.Stop:
			m.cure, m.lasts = &move{step: step{Controller: &sim.ControllerFault{Action: sim.Start}}}, s.between(3*time.Second, 12*time.Second)
		case action == sim.Crash && s.random.IntN(2) == 0:
			m.step.Controller.After = &sim.Request{Verb: sim.Write}
		}
		return m
	}
}

func onAPI(failure sim.Failure) func(*soak) *move {
	return func(s *soak) *move {
		verb := sim.Write
		if failure == sim.Conflict {
			verb = sim.Update
		}
		return &move{step: step{API: &sim.APIFault{Verb: verb, Fault: failure}}}
	}
}

func act(action string) func(*soak) *move {
	return func(s *soak) *move {
		subjects := s.subjects()
		if len(subjects) == 0 {
			return nil
		}
		subject, args := oneOf(s, subjects...), map[string]string{}
		for _, param := range s.target.Actions[action].Params {
			if value := s.valueOf(param); value != "" {
				args[param.Name] = value
			}
		}
		return &move{subject: subject.Meta().Name, step: step{Do: &scenarios.Do{Action: action, Object: selector(subject), Args: args}}}
	}
}

// valueOf picks a parameter's value. A duration is kept short, so that its effect is over by the calm.
func (s *soak) valueOf(param scenarios.Param) string {
	const longest = 30 * time.Second
	value := oneOf(s, slices.Concat([]string{param.Default}, param.Values, param.Examples)...)
	if length, _ := time.ParseDuration(value); param.Type == scenarios.Duration && len(param.Values) == 0 && length > longest {
		return longest.String()
	}
	return value
}
