package scenarios

import (
	"github.com/podsim/podsim/internal/scenario/model"
	"github.com/podsim/podsim/internal/scenario/verbs"
)

type (
	// A Scenario is a script of causes and expectations. Its fields are those of the file format.
	Scenario = model.Scenario
	// A Step is one verb: exactly one of its fields, besides Pos, is set.
	Step = verbs.Step
	// A Pos is a place in a file.
	Pos = verbs.Pos
	// Fields is an API object, or a part of one, as decoded JSON.
	Fields = verbs.Fields
	// A Selector picks an object. Nil picks the default: the subject, or the only pod.
	Selector = verbs.Selector
)

// The arguments of the verbs.
type (
	// Apply creates objects, or updates those that exist.
	Apply = verbs.Apply
	// Patch changes a part of an object.
	Patch = verbs.Patch
	// Delete deletes an object.
	Delete = verbs.Delete
	// Propagation says what a deletion does to dependents.
	Propagation = verbs.Propagation
	// Do runs an action that the target defines.
	Do = verbs.Do
	// A Container picks one container of one pod. Each defaults to the only candidate.
	Container = verbs.Container
	// Exit makes a container's process exit now.
	Exit = verbs.Exit
	// Kill sends SIGKILL from outside, to a container or to the pod's sandbox.
	Kill = verbs.Kill
	// Probe sets what a container's probes answer from now on.
	Probe = verbs.Probe
	// Evict evicts a pod.
	Evict = verbs.Evict
	// An Evictor is who evicts a pod.
	Evictor = verbs.Evictor
	// Node makes something happen to a node.
	Node = verbs.Node
	// A NodeAction is something that happens to a node.
	NodeAction = verbs.NodeAction
	// Clear lifts the faults on API requests, watches and answers.
	Clear = verbs.Clear
	// Answer fails the controller's calls to containers and outside hosts.
	Answer = verbs.Answer
	// A Predicate describes a version of an object. All that it gives must hold.
	Predicate = verbs.Predicate
	// Expect waits for a version of an object that satisfies its predicate.
	Expect = verbs.Expect
)

// The propagation policies. The default is Background.
const (
	Background = verbs.Background
	Foreground = verbs.Foreground
	Orphan     = verbs.Orphan
)

// Who can evict a pod. The default is ByAPI.
const (
	ByAPI        = verbs.ByAPI
	ByPreemption = verbs.ByPreemption
	ByKubelet    = verbs.ByKubelet
)

// What can happen to a node.
const (
	NodeReboot       = verbs.NodeReboot
	NodeDown         = verbs.NodeDown
	NodeShutdown     = verbs.NodeShutdown
	NodePressure     = verbs.NodePressure
	NodeRelieve      = verbs.NodeRelieve
	NodeUp           = verbs.NodeUp
	NodeDelete       = verbs.NodeDelete
	NodeCordon       = verbs.NodeCordon
	NodeUncordon     = verbs.NodeUncordon
	NodeStopRuntime  = verbs.NodeStopRuntime
	NodeStartRuntime = verbs.NodeStartRuntime
)
