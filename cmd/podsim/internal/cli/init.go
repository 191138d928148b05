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

// Where init writes unless it is told, and so where explore looks.
const (
	initFolder = "podsim"
	initTarget = initFolder + "/target.yaml"
)

func (a *app) initCommand() *cobra.Command {
	var request scaffold.Request
	cmd := &cobra.Command{
		Use:   "init [MANIFESTS...] [-- PROGRAM [ARG...]]",
		Short: "Write a Target file and a first scenario for a project",
		Long: "Write a Target file and a first scenario for the project in the working folder.\n\n" +
			"MANIFESTS are files, folders, globs and kustomizations, or - for standard input. With none,\n" +
			"they are looked for. What follows -- is the command that runs the controller. With none,\n" +
			"its main package is looked for. No file is ever overwritten.",
		Example: "  podsim init\n" +
			"  helm template --include-crds charts/operator | podsim init -\n" +
			"  podsim init config/crd/bases -- ./bin/manager '--health-probe-bind-address=127.0.0.1:${port.health}'",
		ValidArgsFunction: completeYAMLFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, request.Command = args[:dash], args[dash:]
			}
			if request.Main != "" && len(request.Command) > 0 {
				return errors.New("give --main or a command after --, not both")
			}
			request.Manifests, request.Stdin = args, cmd.InOrStdin()
			return a.scaffold(request)
		},
	}
	cmd.Flags().StringVar(&request.Folder, "dir", initFolder, "the `folder` to write to")
	cmd.Flags().StringVar(&request.Kind, "kind", "", "the kind to test, if there are several CRDs")
	cmd.Flags().StringVar(&request.Main, "main", "", "the controller's main `package`, by its path or its import path")
	cmd.Flags().StringVar(&request.Sample, "sample", "", "a `file` with an object of that kind (default: the project's, or one is made)")
	return cmd
}

func (a *app) scaffold(request scaffold.Request) error {
	draft, err := scaffold.New(request)
	if err != nil {
		return err
	}
	for _, file := range draft.Files {
		if _, err := os.Lstat(file.Path); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: it is there already; remove it, or choose another --dir", file.Path)
		}
	}
	if err := os.MkdirAll(request.Folder, 0o750); err != nil {
		return err
	}
	for _, fact := range draft.Found {
		a.printf("%-11s %s\n", fact.Topic+":", fact.Text)
	}
	for _, note := range draft.Notes {
		a.printf("%-11s %s\n", "note:", note)
	}
	a.printf("\n")
	for _, file := range draft.Files {
		if err := newfile.Write(file.Path, file.Content, 0o666); err != nil {
			return err
		}
		a.printf("wrote %s\n", file.Path)
	}
	a.printNextSteps(draft)
	return nil
}

func (a *app) printNextSteps(draft *scaffold.Draft) {
	target := draft.Files[0].Path
	if len(draft.SampleProblems) > 0 {
		a.printf("\nThe sample is invalid. Give these fields a value that fits, in %s:\n", target)
		for _, problem := range draft.SampleProblems {
			a.printf("  %s\n", problem)
		}
	}
	run, explore := []string{"run", pathArgument(filepath.Dir(target))}, []string{"explore"}
	if filepath.ToSlash(target) != initTarget {
		explore = append(explore, "--target", pathArgument(target))
	}
	lead := "Run the scenario, and look for bugs"
	switch draft.Runs {
	case scaffold.Nothing:
		lead = "Name the controller under \"processes\" in " + target + ". Then run the scenario, and look for bugs"
	case scaffold.Command:
		run, explore = append(run, "--backend", "envtest"), append(explore, "--backend", "envtest", "--duration", "10m")
	case scaffold.GoPackage:
	}
	a.printf("\n%s:\n  %s\n  %s\n", lead, a.commandLine(run...), a.commandLine(explore...))
}

// useInitTarget gives --target the file that init writes, if that is there. Otherwise the flag stays required.
func useInitTarget(cmd *cobra.Command, _ []string) error {
	if _, err := os.Lstat(initTarget); err == nil && !cmd.Flags().Changed("target") {
		return cmd.Flags().Set("target", initTarget)
	}
	return nil
}
