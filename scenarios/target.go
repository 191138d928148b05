package scenarios

import (
	"context"
	"io/fs"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// A Target is what is under test and what must hold of it. Its files are read
// on first use, so make one and share it; do not change it afterwards.
type Target struct {
	Name string
	// Controller is the program under test.
	Controller sim.Controller
	// AddToScheme registers the controller's Go types. The built-in kinds are always there.
	AddToScheme func(*runtime.Scheme) error
	// CRDs are manifest files or folders of them.
	CRDs []string
	// Setup are manifest files or folders, created before the controller starts.
	Setup []string
	// FS is where CRDs and Setup are read. Nil means the operating system's files.
	FS fs.FS

	// Sample is a whole object of the kind that the rules judge. The create verb starts from it.
	Sample Fields
	Rules  properties.Rules
	// Settle is how long a subject may take to come to rest once faults stop. Zero means [DefaultSettle].
	Settle time.Duration

	// Nodes is how many nodes a scenario has unless it says. Zero means one.
	Nodes int
	// Without names control-plane stand-ins to turn off, such as one that the controller replaces.
	Without []string
	// Pods are default scripts. A scenario's own win.
	Pods     []kubeletfake.PodScript
	StandIns []sim.StandIn
	// Options are what a scenario may set, for the controller's set-up and the stand-ins.
	Options []Param
	// Actions are what the do verb runs, by name.
	Actions map[string]Action
	// Exploration widens or narrows what generated scenarios do.
	Exploration Exploration

	once     sync.Once
	prepared *preparedTarget
	err      error
}

// A Param is an option of a target or a parameter of an action.
type Param struct {
	Name string
	Type ParamType
	// Values, if set, are all that it may be. Exploration tries each.
	Values  []string
	Default string
	// Examples are what exploration tries besides the default, where Values is not set.
	Examples []string
}

// A ParamType says how a parameter's text must parse.
type ParamType int

// The types of parameter.
const (
	Text ParamType = iota
	Duration
	Integer
	Boolean
)

// An Action is something that a user or another system does to a subject. Give Steps or Run.
type Action struct {
	Params []Param
	// Steps run in place of the do step, with its object as their subject.
	Steps []Step
	// Run does it in Go. args holds every parameter, defaults included. It must
	// not sleep, and is called again if it returns a conflict.
	Run func(ctx context.Context, env sim.Env, subject *trace.Object, args map[string]string) error
	// BeforeSubject lets Run be called, with a nil subject, before a scenario has created one.
	// It is for actions that prepare a stand-in.
	BeforeSubject bool
}

// Exploration tells the generators what they cannot learn by watching the target. All of it is optional.
type Exploration struct {
	// Variants are merged into the sample to make other kinds of subject.
	Variants []Fields `json:"variants,omitempty"`
	// Messages are termination messages and logs worth trying, besides general ones.
	Messages []string `json:"messages,omitempty"`
	// ExitCodes are worth trying, besides general ones.
	ExitCodes []int32 `json:"exitCodes,omitempty"`
	// Steps are further things that may happen, such as a patch to the spec.
	Steps []Step `json:"steps,omitempty"`
	// NodesStayDown lets a run end with a node still down or deleted. Otherwise
	// the nodes return before it settles.
	NodesStayDown bool `json:"nodesStayDown,omitempty"`
	// FaultsPersist lets pod scripts and failing probes go on for ever, for a controller
	// that must come to rest in spite of them. Otherwise each ends by itself.
	FaultsPersist bool `json:"faultsPersist,omitempty"`
	// Avoid lists faults not to generate, by their names in the trace:
	// "node" for all of a verb, "node/delete" for one variety. Pod scripts are
	// "pods/pull", "pods/runs", "pods/onTerm", "pods/hook" and "pods/reject".
	Avoid []string `json:"avoid,omitempty"`
}
