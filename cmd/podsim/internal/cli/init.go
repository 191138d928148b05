package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/podsim/podsim/cmd/podsim/internal/scaffold"
	"github.com/podsim/podsim/internal/newfile"
)

func (a *app) initCommand() *cobra.Command {
	var request scaffold.Request
	cmd := &cobra.Command{
		Use:   "init CRD [-- PROGRAM [ARG...]]",
		Short: "Write a Target file and a first scenario from a CRD",
		Long: "Write a Target file and a first scenario from a CRD file or folder. What follows -- is the\n" +
			"command that runs the controller. No file is ever overwritten.",
		Example:           "  podsim init config/crd/bases -- ./bin/manager '--health-probe-bind-address=127.0.0.1:${port.health}'",
		ValidArgsFunction: completeYAMLFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, request.Command = args[:dash], args[dash:]
			}
			if len(args) != 1 {
				return errors.New("init takes one CRD file or folder, and then the controller's command after --")
			}
			request.CRDs = args[0]
			return a.scaffold(request)
		},
	}
	cmd.Flags().StringVar(&request.Folder, "dir", "podsim", "the `folder` to write to")
	cmd.Flags().StringVar(&request.Kind, "kind", "", "the kind to test, if there are several CRDs")
	cmd.Flags().StringVar(&request.Sample, "sample", "", "a `file` with an object of that kind (default: one is made from the schema)")
	return cmd
}

func (a *app) scaffold(request scaffold.Request) error {
	files, err := scaffold.Files(request)
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, err := os.Lstat(file.Path); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: it is there already; remove it, or choose another --dir", file.Path)
		}
	}
	if err := os.MkdirAll(request.Folder, 0o750); err != nil {
		return err
	}
	for _, file := range files {
		if err := newfile.Write(file.Path, file.Content, 0o666); err != nil {
			return err
		}
		a.printf("wrote %s\n", file.Path)
		for _, note := range file.Notes {
			a.printf("  %s\n", note)
		}
	}
	lead := "Run it"
	if len(request.Command) == 0 {
		lead = "Name the controller under \"processes\" in " + files[0].Path + ", and run it"
	}
	a.printf("\n%s:\n  %s\n", lead, a.commandLine("run", pathArgument(filepath.Clean(request.Folder)), "--backend", "envtest"))
	return nil
}
