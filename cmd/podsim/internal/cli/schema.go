package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/internal/scenario/format"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema [scenario|target]",
		Short: "Print the JSON Schema of scenario or Target files, for editors",
		Example: "  podsim schema > scenario.schema.json\n" +
			"  Then begin a file with: # yaml-language-server: $schema=scenario.schema.json",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"scenario", "target"},
		RunE: func(_ *cobra.Command, args []string) error {
			schema := format.ScenarioSchema
			if slices.Contains(args, "target") {
				schema = format.TargetSchema
			}
			_, err := a.stdout.Write(schema())
			return err
		},
	}
}
