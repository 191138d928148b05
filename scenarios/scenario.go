package scenarios

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/podsim/podsim/kubeletfake"
)

// A Scenario is a script of causes and expectations. Its fields are those of the file format.
type Scenario struct {
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
	// TargetName is a built-in target's name or the path of a Target file, as the file gives it.
	TargetName string `json:"target,omitempty"`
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
	Without []string                `json:"without,omitempty"`
	Pods    []kubeletfake.PodScript `json:"pods,omitempty"`
	Steps   []Step                  `json:"steps"`

	// Target is what runs; nil leaves bare pods. Loading a file resolves it from TargetName.
	Target *Target `json:"-"`
	// Pos is where the scenario begins, and PodsPos where each entry of Pods does.
	// A scenario written in Go leaves them empty.
	Pos     Pos   `json:"-"`
	PodsPos []Pos `json:"-"`
}

// A Pos is a place in a file.
type Pos struct {
	File string
	Line int
}

// String returns file:line, or "" for the zero Pos.
func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Fields is an API object, or a part of one, as decoded JSON.
type Fields map[string]any

// decoded returns a copy in the types of decoded JSON. Fields written in Go may hold any type that encodes.
func (f Fields) decoded() (whole map[string]any, err error) {
	text, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(text, &whole)
	return whole, err
}

// subjectKind returns the kind of the first create, else of the first apply.
func (s *Scenario) subjectKind() string {
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Create != nil }) {
		return s.Target.Kind().Kind
	}
	for _, step := range s.Steps {
		if step.Apply != nil && len(step.Apply.Objects) > 0 {
			return step.Apply.Objects[0].textAt("kind")
		}
	}
	return ""
}

// A Selector picks an object. Nil picks the default: the subject, or the only pod.
type Selector struct {
	// Kind may be qualified by its group, as in "Job.batch". For a pod it may be left out.
	Kind string `json:"kind,omitempty"`
	// Name is a name or a glob.
	Name string `json:"name,omitempty"`
	// Namespace defaults to the scenario's own.
	Namespace string            `json:"namespace,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	// Nth picks among all matching objects that have existed, by order of creation, from 1.
	Nth int `json:"nth,omitempty"`
	// Bound is a name that an earlier expectation bound with As. It stands alone.
	Bound string `json:"-"`
}
