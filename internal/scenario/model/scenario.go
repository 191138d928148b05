package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/kubeletfake"
)

// A Scenario is a script of causes and expectations. Its fields are those of the file format.
type Scenario struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// TargetName is a built-in target's name or the path of a Target file, as the file gives it.
	TargetName string `json:"target,omitempty"`
	// Kubernetes is the release that the cluster follows, such as "1.37". Empty means the target's.
	Kubernetes release.Release `json:"kubernetes,omitempty"`
	// Seed, if set, is the seed that the scenario needs. It wins over the run's default seed.
	Seed *uint64 `json:"seed,omitempty"`
	// Nodes is how many nodes there are. Zero means the target's default, else one.
	Nodes int `json:"nodes,omitempty"`
	// Options are handed to the target.
	Options map[string]string `json:"options,omitempty"`
	// Settle is how long the run goes on after the last step. Nil means the target's.
	Settle *time.Duration `json:"settle,omitempty"`
	// Vary lets the seed choose among the variations that real kubelets show.
	Vary bool `json:"vary,omitempty"`
	// Heartbeats makes nodes renew their leases on the memory backend too.
	Heartbeats bool `json:"heartbeats,omitempty"`
	// Without names control-plane stand-ins to turn off.
	Without []string `json:"without,omitempty"`
	// Checks names those that compare this run with others, such as same-outcome. A scenario that names none is played once.
	Checks []string `json:"checks,omitempty"`
	// ExpectFailure names the invariant or check that a known defect breaks. The scenario then passes only by breaking it.
	ExpectFailure string                  `json:"expectFailure,omitempty"`
	Pods          []kubeletfake.PodScript `json:"pods,omitempty"`
	Steps         []verbs.Step            `json:"steps"`

	// Target is what runs; nil leaves bare pods. Loading a file resolves it from TargetName.
	Target *Target `json:"-"`
	// Pos is where the scenario begins, and PodsPos where each entry of Pods does.
	// A scenario written in Go leaves them empty.
	Pos     verbs.Pos   `json:"-"`
	PodsPos []verbs.Pos `json:"-"`
}

// NodeCount returns how many nodes a scenario has.
func NodeCount(s *Scenario) int {
	if s.Nodes == 0 && s.Target != nil {
		return max(1, s.Target.Nodes)
	}
	return max(1, s.Nodes)
}

// ReleaseOf returns the release that a scenario or its target asks for, which may be none.
func ReleaseOf(s *Scenario) release.Release {
	if s.Kubernetes == "" && s.Target != nil {
		return s.Target.Kubernetes
	}
	return s.Kubernetes
}

// SettleTime returns how long a scenario goes on after its last step.
func SettleTime(s *Scenario) time.Duration {
	switch {
	case s.Settle != nil:
		return *s.Settle
	case s.Target != nil:
		return cmp.Or(s.Target.Settle, DefaultSettle)
	case slices.ContainsFunc(s.Steps, func(step verbs.Step) bool { return step.Never != nil }):
		return DefaultSettle
	}
	return 0 // nothing would judge what happened
}
