package verbs

import (
	"fmt"
	"time"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/manifest"
	"github.com/podsim/podsim/internal/scenario/selection"
)

type (
	// Fields is an API object, or a part of one.
	Fields = manifest.Fields
	// A Selector picks an object.
	Selector = selection.Selector
)

// A Step is one verb: exactly one of its fields, besides Pos, is set.
type Step struct {
	Answer        *Answer                  `json:"answer,omitempty"`
	API           *runspec.APIFault        `json:"api,omitempty"`
	Apply         *Apply                   `json:"apply,omitempty"`
	Clear         *Clear                   `json:"clear,omitempty"`
	Controller    *runspec.ControllerFault `json:"controller,omitempty"`
	Create        *Fields                  `json:"create,omitempty"` // merged into the target's sample
	Delete        *Delete                  `json:"delete,omitempty"`
	Do            *Do                      `json:"do,omitempty"`
	Evict         *Evict                   `json:"evict,omitempty"`
	Exit          *Exit                    `json:"exit,omitempty"`
	Expect        *Expect                  `json:"expect,omitempty"`
	Kill          *Kill                    `json:"kill,omitempty"`
	LoseContainer *Container               `json:"loseContainer,omitempty"`
	Never         *Predicate               `json:"never,omitempty"`
	Node          *Node                    `json:"node,omitempty"`
	OOMKill       *Container               `json:"oomKill,omitempty"`
	Patch         *Patch                   `json:"patch,omitempty"`
	Probe         *Probe                   `json:"probe,omitempty"`
	Wait          *time.Duration           `json:"wait,omitempty"`
	Watch         *runspec.WatchFault      `json:"watch,omitempty"`

	// Other is set by loading a step whose verb has no field above.
	Other *OtherVerb `json:"-"`

	Pos Pos `json:"-"`
}

// An OtherVerb is a verb that only files can write, with a pointer to its arguments.
type OtherVerb struct {
	Name string
	Args any
}

// Verb returns the step's verb as files spell it, or "" if it has none.
func (s Step) Verb() string { return Of(s).Verb().Name }

// String returns the step as one line of YAML, such as "oomKill: {pod: Pod/a}".
// It leaves out the values of what the step itself shows to be a Secret.
func (s Step) String() string { return Line(Of(s).Hide(Hider{})) }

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
