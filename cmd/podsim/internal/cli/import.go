package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/cmd/podsim/internal/incident"
	"github.com/podsim/podsim/internal/newfile"
	"github.com/podsim/podsim/internal/release"
)

func (a *app) importCommand() *cobra.Command {
	var out string
	var kubernetes release.Release
	cmd := &cobra.Command{
		Use:   "import [FILE]",
		Short: "Turn pods from an incident into a scenario",
		Long: "Turn the output of kubectl get pod -o yaml or -o json, one pod or a list, into a scenario whose causes\n" +
			"reproduce that status. With no file, or -, it reads standard input. What the scenario does not\n" +
			"reproduce is said on standard error, and in its comments.",
		Example: "  kubectl get pod web-0 -o yaml | podsim import --out web-0.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := "-"
			if len(args) > 0 {
				file = args[0]
			}
			return a.importPods(cmd, file, out, kubernetes)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the scenario to this new `file` (default: standard output)")
	addReleaseFlag(cmd, &kubernetes, "the first that has the pods' fields")
	return cmd
}

func (a *app) importPods(cmd *cobra.Command, file, out string, kubernetes release.Release) error {
	if _, err := os.Lstat(out); out != "" && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: it is there already; remove it, or choose another --out", out)
	}
	pods, err := incident.Read(file, cmd.InOrStdin())
	if err != nil {
		return err
	}
	imported, err := incident.Import(cmd.Context(), pods, kubernetes)
	if err != nil {
		return fmt.Errorf("%s: %w", incident.Name(file), err)
	}
	if out == "" {
		_, err = a.stdout.Write(imported.YAML)
	} else if err = os.MkdirAll(filepath.Dir(out), 0o750); err == nil {
		err = newfile.Write(out, imported.YAML, 0o666)
	}
	if err != nil {
		return err
	}
	for _, miss := range imported.Misses {
		cmd.PrintErrln("not reproduced:", miss)
	}
	cmd.PrintErrf("%d of %s reproduced in full\n", imported.Exact, counted(len(pods), "pod"))
	if out != "" {
		cmd.PrintErrf("\nRun it:\n  %s\n", a.commandLine("run", pathArgument(out)))
	}
	return nil
}
