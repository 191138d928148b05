package main

import (
	"go/types"
	"slices"
)

// plumbing is what a user could reach from a documented name, or what shares a word with the documentation, and is
// still not promised. An entry is "package.Name" or "package.Type.Member".
var plumbing = []string{
	"sim.Nodes",
	"kubeletfake.ContainerScript.IsRoot", "kubeletfake.PodScript.For", "kubeletfake.PodScript.NextRun",
	"trace.Object.IsChatter",
}

// onlyMethods lists the promised methods of the types whose other methods are plumbing.
var onlyMethods = map[string][]string{
	"sim.Cluster":         {"Env", "Next", "Now", "Start"},
	"kubeletfake.Kubelet": {"Inject", "Node", "Start"},
}

// enumMethod is how a type tells the reader of files which values it has.
const enumMethod = "Values"

// mayGrow lists the interfaces that only podsim implements, so that they may gain methods.
var mayGrow = []string{"sim.Backend"}

// promised reports whether a field or a method of a documented type is part of the API.
func promised(owner *types.TypeName, member types.Object) bool {
	if only, ok := onlyMethods[qualified(owner)]; ok {
		return slices.Contains(only, member.Name())
	}
	if _, isMethod := member.(*types.Func); isMethod && member.Name() == enumMethod {
		return false
	}
	return member.Exported() && !slices.Contains(plumbing, qualified(owner)+"."+member.Name())
}
