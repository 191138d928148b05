package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
)

// Run carries out a command line, and returns the exit status. It serves until ctx ends.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(stderr, "podsim-controllers:", err)
		return 1
	}
	return 0
}

func newCommand() *cobra.Command {
	all := newControllers()
	var names []string
	var settings managerSettings
	var verbosity int
	root := &cobra.Command{
		Use:           "podsim-controllers",
		Short:         "Run podsim's reference controllers in a cluster",
		Args:          cobra.NoArgs,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			chosen, err := all.choose(names)
			if err != nil {
				return err
			}
			logger := logr.FromSlogHandler(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.Level(-verbosity)}))
			return serve(cmd.Context(), chosen, settings, logger)
		},
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.PersistentFlags().StringSliceVar(&names, "controllers", all.names(), "which controllers")
	root.Flags().IntVarP(&verbosity, "verbosity", "v", 0, "how much to log")
	settings.bind(root.Flags())
	for _, c := range all {
		bindConfig(root.Flags(), c.name, c.config)
	}
	root.AddCommand(manifestsCommand(func() (controllers, error) { return all.choose(names) }))
	return root
}
