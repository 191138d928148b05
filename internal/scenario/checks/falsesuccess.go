package checks

import (
	"fmt"
	"slices"

	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/podscripts"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kubeletfake"
)

// Exit codes to which no program gives a meaning of its own.
const (
	plainFailure = 1
	unknownEnd   = 255
)

// noFalseSuccess finds a death after which a subject ends just as if the container had finished its work.
func (j *judging) noFalseSuccess() (*breach, error) {
	run, troubles := j.settled, j.stepsOf(verbs.OnCluster)
	acts := j.stepsOf(verbs.OnCluster, verbs.ByUser)
	byStep := len(troubles) == 1 && len(j.scenario.Pods) == 0 && isDeath(acts[len(acts)-1])
	byScript := len(acts) == 1 && len(j.scenario.Pods) == 1 && podscripts.OnlyRuns(j.scenario.Pods[0])
	if run.faults.struck || len(run.subjects) != 1 || !byStep && !byScript || len(j.run.deaths) == 0 {
		return nil, inconclusive("it judges one subject, to which nothing happens last but the death of a container")
	}
	died, here := j.run.deaths[0], run.subjects[0]
	code, outOfMemory := died.end.ExitCode, died.end.Reason == oomKilled
	isFailure := outOfMemory || slices.Contains([]int32{plainFailure, script.KilledCode, unknownEnd}, code)
	// To a Job, exit 0 is success whatever was killed.
	if died.retried || code == 0 && died.ofJob || !isFailure {
		return nil, nil
	}
	endsAlike := func(s *model.Scenario) (*twin, bool, error) {
		t, err := j.play(s)
		if err != nil || t.counterpart(here) == nil {
			return t, false, err
		}
		there := t.counterpart(here)
		return t, there.exists == here.exists && there.last().claim.text == here.last().claim.text, nil
	}
	clean, alike, err := endsAlike(j.exitingWith(0))
	if !alike {
		return nil, err
	}
	// A controller that takes every end for a failure is right here. So is one for which this container does not count.
	if !here.last().claim.says(successWord) {
		if _, alike, err := endsAlike(j.exitingWith(plainFailure)); alike || err != nil {
			return nil, err
		}
	}
	if _, alike, err := endsAlike(j.neverEnding(died.container)); alike || err != nil {
		return nil, err
	}
	how := fmt.Sprintf("exited with %d", code)
	if outOfMemory {
		how = "was killed for want of memory"
	}
	return &breach{
		subject: here.life, twin: clean.beside("with a clean exit", here, clean.counterpart(here), nil),
		detail: fmt.Sprintf("it ends as %s, just as after a clean exit; but the container %s %s",
			here.last().claim.brief(), died.container, how),
	}, nil
}

func isDeath(s step) bool {
	return s.Exit != nil || s.OOMKill != nil || s.Kill != nil && !s.Kill.Sandbox
}

// exitingWith returns the scenario with another end of the container.
func (j *judging) exitingWith(code int32) *model.Scenario {
	s := j.with(j.stepsOf(verbs.Waiting, verbs.ByUser, verbs.OnCluster))
	for i, old := range s.Steps {
		if container, _ := verbs.Of(old).Container(); isDeath(old) {
			s.Steps[i] = step{Exit: &verbs.Exit{Container: container, Code: code}}
			if old.Exit != nil {
				s.Steps[i].Exit.Message = old.Exit.Message
			}
		}
	}
	s.Pods = slices.Clone(s.Pods)
	for i, old := range s.Pods {
		s.Pods[i].Containers = map[string]kubeletfake.ContainerScript{}
		for name, container := range old.Containers {
			container.Runs = slices.Clone(container.Runs)
			for n, run := range container.Runs {
				if run.Exit != nil || run.OOMKill != "" {
					container.Runs[n].Exit, container.Runs[n].OOMKill = &code, ""
				}
			}
			s.Pods[i].Containers[name] = container
		}
	}
	return s
}

func (j *judging) neverEnding(container string) *model.Scenario {
	s := j.with(j.stepsOf(verbs.Waiting, verbs.ByUser))
	s.Pods = []kubeletfake.PodScript{{Containers: map[string]kubeletfake.ContainerScript{container: {Runs: []kubeletfake.Run{{}}}}}}
	return s
}
