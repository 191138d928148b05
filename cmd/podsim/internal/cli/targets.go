package cli

import (
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/controller/devworkspace/devworkspacetest"
	"github.com/podsim/podsim/controller/memberset/membersettest"
	"github.com/podsim/podsim/controller/taskrun/taskruntest"
	"github.com/podsim/podsim/controller/workspace/workspacetest"
	"github.com/podsim/podsim/scenarios"
)

// builtInTargets returns the targets that have a name, by that name.
func builtInTargets() map[string]*scenarios.Target {
	byName := map[string]*scenarios.Target{}
	for _, target := range []*scenarios.Target{
		devworkspacetest.Target(),
		membersettest.Target(),
		taskruntest.Target(),
		workspacetest.Target(),
	} {
		byName[target.Name] = target
	}
	return byName
}

// addTargetFlag adds --target. [findTarget] resolves its value.
func addTargetFlag(cmd *cobra.Command, name *string, usage string) {
	cmd.Flags().StringVar(name, "target", "", usage+": a built-in `name`, or the path of a Target file")
	_ = cmd.RegisterFlagCompletionFunc("target", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return slices.Sorted(maps.Keys(builtInTargets())), cobra.ShellCompDirectiveDefault
	})
}

// findTarget returns a built-in target, or reads a Target file.
func findTarget(name string) (*scenarios.Target, error) {
	return scenarios.Loader{Targets: builtInTargets()}.Target(name)
}

// newLoader returns a loader of the user's files, with a default target unless its name is empty.
func newLoader(defaultTarget string) (scenarios.Loader, error) {
	loader := scenarios.Loader{Targets: builtInTargets()}
	if defaultTarget == "" {
		return loader, nil
	}
	var err error
	loader.Default, err = loader.Target(defaultTarget)
	return loader, err
}
