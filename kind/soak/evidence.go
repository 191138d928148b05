package soak

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// The files that [Report.Save] writes.
const (
	TraceFile    = "trace.jsonl"
	ScenarioFile = "scenario.yaml"
	LogFile      = "controller.log"
	ReportFile   = "report.txt"
)

// Save writes the report to a folder, with the last round's trace, the controller's last log lines
// and, after a violation, a scenario to try on the memory backend.
func (r *Report) Save(dir string) error {
	var recorded, log bytes.Buffer
	if err := r.Result.Trace.Write(&recorded); err != nil {
		return err
	}
	for _, line := range r.Result.Logs {
		fmt.Fprintf(&log, "%s %s\n", line.At, line.Text)
	}
	files := map[string][]byte{TraceFile: recorded.Bytes(), LogFile: log.Bytes(), ReportFile: []byte(r.Result.Report("") + "\n" + r.String())}
	errs := []error{os.MkdirAll(dir, 0o750)}
	if r.Result.Verdict == scenarios.Failed {
		var err error
		files[ScenarioFile], err = r.Result.Scenario.YAML()
		errs = append(errs, err)
	}
	for name, data := range files {
		errs = append(errs, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return errors.Join(errs...)
}

// conclude makes the result speak of the last round alone.
func (s *soak) conclude(result *scenarios.Result) {
	s.report.Result = result
	result.Trace.Entries = s.round.entries
	if result.Failure == nil {
		return
	}
	result.Failure.Step, result.Failure.Index = 0, max(0, len(s.round.entries)-1)
	if v := result.Failure.Violation; v != nil {
		v.Index = result.Failure.Index
		result.Scenario = s.retell(v.Subject, v.Invariant, v.Entry.At)
	}
}

// retell returns what happened to one subject up to a time, and to the controller and its nodes
// meanwhile. Without a subject, that is the whole round's creations and faults on the controller.
func (s *soak) retell(subject *trace.Object, invariant string, until time.Duration) *scenarios.Scenario {
	scenario := &scenarios.Scenario{
		Name: "soak-" + invariant, Target: s.target, TargetName: s.target.Name, Options: s.TargetOptions,
		Description: fmt.Sprintf("What led up to a violation of %s in a soak with the seed %d.", invariant, s.Seed),
	}
	var clock time.Duration
	wait := func(until time.Duration) {
		if pause := (until - clock).Round(time.Second / 10); pause > 0 && len(scenario.Steps) > 0 {
			scenario.Steps = append(scenario.Steps, step{Wait: &pause})
		}
		clock = until
	}
	for _, m := range s.round.moves {
		if (len(scenario.Steps) > 0 || m.step.Create != nil) && s.concerns(m, subject) {
			wait(m.at)
			scenario.Steps = append(scenario.Steps, portable(m))
		}
	}
	wait(until)
	for _, f := range birthFaults {
		if subject == nil || strings.HasSuffix(subject.Meta().Name, f.mark) {
			scenario.Pods = append(scenario.Pods, f.podScript())
		}
	}
	return scenario
}

func (s *soak) concerns(m move, subject *trace.Object) bool {
	switch {
	case m.step.Node != nil:
		return subject != nil && slices.ContainsFunc(s.podsOf(subject), func(o *trace.Object) bool { return o.Pod().Spec.NodeName == m.step.Node.Name })
	case subject == nil:
		return m.nthPod == 0
	}
	return m.subject == "" || m.subject == subject.Meta().Name
}

// portable rewrites a move's step for a run with one subject, whose pods may have other names and nodes.
func portable(m move) step {
	step := m.step
	if step.Node != nil {
		step.Node.Name = sim.NodeName(1)
	}
	if m.nthPod == 0 {
		return step
	}
	var pod **scenarios.Selector
	switch {
	case step.Exit != nil:
		pod = &step.Exit.Pod
	case step.Kill != nil:
		pod = &step.Kill.Pod
	case step.OOMKill != nil:
		pod = &step.OOMKill.Pod
	case step.LoseContainer != nil:
		pod = &step.LoseContainer.Pod
	case step.Probe != nil:
		pod = &step.Probe.Pod
	case step.Evict != nil:
		pod = &step.Evict.Pod
	default:
		pod = &step.Delete.Object
	}
	*pod = &scenarios.Selector{Kind: "Pod", Nth: m.nthPod}
	return step
}
