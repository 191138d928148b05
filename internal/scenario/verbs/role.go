package verbs

import "strings"

// A Role is the part that a step plays in a scenario.
type Role int

// The roles.
const (
	// Waiting lets time pass, or judges.
	Waiting Role = iota
	// ByUser is what the controller is there to serve: a subject is created, changed or deleted.
	ByUser
	// OnController is a fault on the controller alone, or the end of one.
	OnController
	// OnCluster is trouble for pods, nodes or what else a subject has, or the end of it.
	OnCluster
)

// RoleOf returns a step's role in a scenario whose subjects are of some kind.
func RoleOf(step Step, subjectKind string) Role {
	call := Of(step)
	object, takesObject := call.Object()
	switch {
	case step.Wait != nil, step.Expect != nil, step.Never != nil:
		return Waiting
	case step.Answer != nil: // What a pod says is a fact of the cluster, and a controller may rightly act on it.
		return OnCluster
	case call.Verb().OnController:
		return OnController
	case step.Create != nil, step.Apply != nil, step.Do != nil:
		return ByUser
	case takesObject && (object == nil || strings.Split(object.Kind, ".")[0] == subjectKind):
		return ByUser
	}
	return OnCluster
}
