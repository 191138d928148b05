package scenarios

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

// A Step is one verb: exactly one of its fields, besides Pos, is set.
type Step struct {
	API           *sim.APIFault        `json:"api,omitempty"`
	Apply         *Apply               `json:"apply,omitempty"`
	Clear         *Clear               `json:"clear,omitempty"`
	Controller    *sim.ControllerFault `json:"controller,omitempty"`
	Create        *Fields              `json:"create,omitempty"` // merged into the target's sample
	Delete        *Delete              `json:"delete,omitempty"`
	Do            *Do                  `json:"do,omitempty"`
	Evict         *Evict               `json:"evict,omitempty"`
	Exit          *Exit                `json:"exit,omitempty"`
	Expect        *Expect              `json:"expect,omitempty"`
	Kill          *Kill                `json:"kill,omitempty"`
	LoseContainer *Container           `json:"loseContainer,omitempty"`
	Never         *Predicate           `json:"never,omitempty"`
	Node          *Node                `json:"node,omitempty"`
	OOMKill       *Container           `json:"oomKill,omitempty"`
	Patch         *Patch               `json:"patch,omitempty"`
	Probe         *Probe               `json:"probe,omitempty"`
	Wait          *time.Duration       `json:"wait,omitempty"`
	Watch         *sim.WatchFault      `json:"watch,omitempty"`

	Pos Pos `json:"-"`
}

// Apply creates objects, or updates those that exist.
type Apply struct {
	// Objects are whole objects: the one in the step, or those in File.
	Objects []Fields
	// File is the path that the step gave, if it gave one. Loading has read it.
	File string
}

// Clear lifts the API and watch faults.
type Clear struct{}

// Patch changes a part of an object. Give Merge or Strategic.
type Patch struct {
	Object *Selector `json:"object,omitempty"`
	// Merge is a JSON merge patch, in which a list replaces the whole list.
	Merge Fields `json:"merge,omitempty"`
	// Strategic is a strategic merge patch, for built-in kinds: containers merge by name, conditions by type.
	Strategic   Fields `json:"strategic,omitempty"`
	Subresource string `json:"subresource,omitempty"`
}

// Delete deletes an object.
type Delete struct {
	Object *Selector      `json:"object,omitempty"`
	Grace  *time.Duration `json:"grace,omitempty"`
	// Force is a grace of zero.
	Force       bool        `json:"force,omitempty"`
	Propagation Propagation `json:"propagation,omitempty"`
}

// Propagation says what a deletion does to dependents. The default is Background.
type Propagation string

// The propagation policies.
const (
	Background Propagation = "background"
	Foreground Propagation = "foreground"
	Orphan     Propagation = "orphan"
)

// Values lists the valid values.
func (Propagation) Values() []string { return []string{"background", "foreground", "orphan"} }

// Do runs an action that the target defines.
type Do struct {
	Action string    `json:"action"`
	Object *Selector `json:"object,omitempty"`
	// Args are the action's parameters. In a file they stand beside action.
	Args map[string]string `json:"-"`
}

// A Container picks one container of one pod. Each defaults to the only candidate.
type Container struct {
	Pod  *Selector `json:"pod,omitempty"`
	Name string    `json:"container,omitempty"`
}

// Exit makes a container's process exit now.
type Exit struct {
	Container
	Code    int32  `json:"code"`
	Message string `json:"message,omitempty"`
}

// Kill sends SIGKILL from outside, to a container or to the pod's sandbox.
type Kill struct {
	Container
	Sandbox bool `json:"sandbox,omitempty"`
}

// Probe sets what a container's probes answer from now on.
type Probe struct {
	Container
	Readiness *bool `json:"readiness,omitempty"`
	Liveness  *bool `json:"liveness,omitempty"`
	Startup   *bool `json:"startup,omitempty"`
}

// Evict evicts a pod.
type Evict struct {
	Container
	By      Evictor                  `json:"by,omitempty"` // default ByAPI
	Outcome kubeletfake.EvictOutcome `json:"outcome,omitempty"`
}

// An Evictor is who evicts a pod.
type Evictor string

// Who can evict a pod.
const (
	ByAPI        Evictor = "api"
	ByPreemption Evictor = "preemption"
	ByKubelet    Evictor = "kubelet"
)

// Values lists the valid values.
func (Evictor) Values() []string { return []string{"api", "preemption", "kubelet"} }

// Node makes something happen to a node: the one named, the one that a pod is on, or the only one.
type Node struct {
	Action NodeAction `json:"action"`
	Name   string     `json:"name,omitempty"`
	Of     *Selector  `json:"of,omitempty"`
}

// A NodeAction is something that happens to a node.
type NodeAction string

// What can happen to a node.
const (
	NodeReboot       NodeAction = "reboot"
	NodeDown         NodeAction = "down"
	NodeUp           NodeAction = "up"
	NodeDelete       NodeAction = "delete"
	NodeCordon       NodeAction = "cordon"
	NodeUncordon     NodeAction = "uncordon"
	NodeStopRuntime  NodeAction = "stopRuntime"
	NodeStartRuntime NodeAction = "startRuntime"
)

// Values lists the valid values.
func (NodeAction) Values() []string {
	return []string{"reboot", "down", "up", "delete", "cordon", "uncordon", "stopRuntime", "startRuntime"}
}

// A Predicate describes a version of an object. All that it gives must hold;
// if it gives nothing, the object must exist.
type Predicate struct {
	Object *Selector `json:"object,omitempty"`
	Phase  string    `json:"phase,omitempty"`
	// Phases is the whole history of phases, with repeats folded.
	Phases []string `json:"phases,omitempty"`
	// Conditions maps a condition's type to its status: True, False or Unknown.
	Conditions map[string]metav1.ConditionStatus `json:"conditions,omitempty"`
	// Match is a part of the object. A list item matches by its name or type, and any item if it has neither.
	Match  Fields `json:"match,omitempty"`
	CEL    string `json:"cel,omitempty"`
	Absent bool   `json:"absent,omitempty"`
}

// Expect waits for a version of an object that satisfies its predicate.
type Expect struct {
	Predicate
	// Within bounds the wait. Nil means a minute.
	Within *time.Duration `json:"within,omitempty"`
	// For asks that it then goes on holding this long.
	For time.Duration `json:"for,omitempty"`
	// As binds a name to the object that satisfied it, for later selectors.
	As string `json:"as,omitempty"`
}
