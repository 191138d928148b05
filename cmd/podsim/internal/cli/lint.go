package cli

import (
	"github.com/spf13/cobra"

	"github.com/podsim/podsim/scenarios"
)

func (a *app) lintCommand() *cobra.Command {
	var target string
	cmd := &cobra.Command{
		Use:               "lint PATH...",
		Short:             "Check scenario and Target files without running them",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeScenarioFiles,
		RunE: func(_ *cobra.Command, paths []string) error {
			loader, err := newLoader(target)
			if err != nil {
				return err
			}
			var scenarioCount, targetCount int
			err = eachSource(loader, paths, func(loader scenarios.Loader, paths []string) error {
				moreScenarios, moreTargets, err := loader.Lint(paths...)
				scenarioCount, targetCount = scenarioCount+moreScenarios, targetCount+moreTargets
				return err
			})
			if err == nil {
				a.printf("no mistakes in %s and %s\n", counted(scenarioCount, "scenario"), counted(targetCount, "Target file"))
			}
			return err
		},
	}
	addTargetFlag(cmd, &target, "the target of scenarios that give none")
	return cmd
}
