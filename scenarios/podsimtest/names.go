package podsimtest

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/scenarios/explore"
	"github.com/podsim/podsim/sim"
	"github.com/podsim/podsim/sim/trace"
)

// What is under test.
type (
	// A Target is a controller, its kind of object, and what must hold of them.
	Target = scenarios.Target
	// A Controller says how the program under test starts.
	Controller = sim.Controller
	// Env is what a controller's set-up or an action knows of its run.
	Env = sim.Env
	// Fields are an object, or a part of one, as decoded JSON.
	Fields = scenarios.Fields
	// An Action is something that a user or another system does, which the do verb runs.
	Action = scenarios.Action
	// A Param is an option of a target or a parameter of an action.
	Param = scenarios.Param
	// A Handler answers in Go what the controller asks of pods, or of a host outside the cluster.
	Handler = sim.Handler
	// A Callee is whom a Handler speaks for.
	Callee = sim.Callee
	// A Command is what the controller runs in a container.
	Command = sim.Command
)

// The types of a [Param].
const (
	Text     = scenarios.Text
	Duration = scenarios.Duration
	Integer  = scenarios.Integer
	Boolean  = scenarios.Boolean
)

// LoadTarget reads and checks a Target file. Give the result a Controller before its first use.
func LoadTarget(path string) (*Target, error) { return scenarios.LoadTarget(path) }

// What must hold.
type (
	// Rules say what must hold of every subject, which is an object of the sample's kind.
	Rules = properties.Rules
	// Sticky is a field or a condition that never changes once it is set.
	Sticky = properties.Sticky
	// An Invariant is one named guarantee.
	Invariant = properties.Invariant
	// A Check returns nil if a guarantee holds, else an error that says what is wrong.
	Check = properties.Check
	// A State is one subject at one point of a run, with every other object.
	State = properties.State
	// A Deadline lets an invariant's Monitor limit for how long something may be wrong.
	Deadline = properties.Deadline
	// An Object is one version of an API object. It must not be modified.
	Object = trace.Object
)

// MustCEL compiles a condition over object, phase, pods, allPods, owned, allOwned and outside. It panics on bad input.
func MustCEL(source string) Check { return properties.MustCEL(source) }

// As returns an object as the Go type of its kind, and nil for nil. The result must not be modified.
func As[V any, P interface {
	*V
	runtime.Object
}](o *Object) P {
	return trace.As[V, P](o)
}

// How and where it runs.
type (
	// Exploration widens or narrows what a target's generated scenarios do.
	Exploration = scenarios.Exploration
	// ExploreOptions configure [Suite.Explore].
	ExploreOptions = explore.Options
	// EnvtestOptions configure [Envtest].
	EnvtestOptions = sim.EnvtestOptions
)

// Envtest returns the backend with a real kube-apiserver and etcd, on the real clock. Close it when the tests end.
func Envtest(o EnvtestOptions) sim.Backend { return sim.Envtest(o) }
