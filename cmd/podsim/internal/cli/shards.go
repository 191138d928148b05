package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/podsim/podsim/internal/explore/campaign"
	"github.com/podsim/podsim/internal/outfile"
	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/runspec"
)

// mostShards is Kubernetes' limit for a Job that retries each index.
const mostShards = 100_000

func (a *app) jobCommand() *cobra.Command {
	var o campaign.JobOptions
	cpu, memory := resource.QuantityValue{Quantity: resource.MustParse("2")}, resource.QuantityValue{Quantity: resource.MustParse("2Gi")}
	cmd := &cobra.Command{
		Use:   "job --target T --image IMAGE --shards N",
		Short: "Print a Kubernetes Job that explores in shards",
		Long: "Print the manifest of an Indexed Job in which each pod explores one shard of the seeds. It touches\n" +
			"no cluster. The image has podsim on its PATH, and all that the target needs.",
		Example: "  podsim job --target workspace --image example.test/podsim:1 --shards 20 --runs 1000000 | kubectl apply -f -",
		Args:    cobra.NoArgs,
	}
	addScopeFlags(cmd, &o.Scope)
	var kubernetes release.Release
	addReleaseFlag(cmd, &kubernetes, "the target's, else 1.34")
	flags := cmd.Flags()
	backend := flags.String("backend", "memory", "where each pod runs the target: "+strings.Join(backendsInPods(), " or "))
	flags.StringVar(&o.Image, "image", "", "the pods' `image`")
	flags.Int32Var(&o.Shards, "shards", 4, "how many shards there are")
	flags.Int32Var(&o.Parallelism, "parallelism", 0, "how many shards run at once (default: all)")
	flags.StringVar(&o.Name, "name", "podsim-explore", "the Job's `name`")
	flags.StringVar(&o.Namespace, "namespace", "", "the Job's `namespace` (default: left to kubectl)")
	flags.Var(&cpu, "cpu", "each pod's CPU limit")
	flags.Var(&memory, "memory", "each pod's memory limit")
	_ = cmd.MarkFlagRequired("image") // it was just added
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.Parallelism, o.CPU, o.Memory = cmp.Or(o.Parallelism, o.Shards), cpu.Quantity, memory.Quantity
		o.Flags = append([]string{"--backend=" + *backend}, releaseWords(kubernetes)...)
		if err := cmp.Or(checkJob(o, *backend), completeScope(cmd.Flags(), &o.Scope, int(o.Shards))); err != nil {
			return err
		}
		manifest, err := yaml.Marshal(campaign.Job(o))
		a.printf("%s", manifest)
		return err
	}
	return cmd
}

func checkJob(o campaign.JobOptions, backend string) error {
	switch problems := validation.IsDNS1123Label(o.Name); {
	case o.Shards < 1 || o.Shards > mostShards:
		return fmt.Errorf("--shards must be from 1 to %d", mostShards)
	case o.Parallelism < 1:
		return errors.New("--parallelism must be at least 1")
	case !slices.Contains(backendsInPods(), backend):
		return fmt.Errorf("--backend must be %s", strings.Join(backendsInPods(), " or "))
	case len(problems) > 0:
		return fmt.Errorf("--name: %s", strings.Join(problems, "; "))
	}
	return nil
}

func (a *app) mergeCommand() *cobra.Command {
	var out, target string
	cmd := &cobra.Command{
		Use:   "merge PATH...",
		Short: "Merge the shards of an exploration",
		Long: "Merge the shards of an exploration, and write each distinct finding once. A path is a shard's\n" +
			"--out folder, a summary file, a log of explore --print-summary, or - for standard input.",
		Example: "  kubectl logs -l job-name=podsim-explore --tail=-1 | podsim merge -",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			tries, err := readSummaries(paths, cmd.InOrStdin())
			if err != nil {
				return err
			}
			return a.merge(tries, target, out)
		},
	}
	addTargetFlag(cmd, &target, "where the shards' target is on this machine (default: as they name it)")
	cmd.Flags().StringVar(&out, "out", defaultFindings, "the `folder` for findings and the summary")
	return cmd
}

func (a *app) merge(tries []*campaign.Summary, targetName, out string) error {
	merged, incomplete := campaign.Merge(tries)
	if merged == nil {
		return incomplete
	}
	targetName = cmp.Or(targetName, merged.Target)
	target, err := findTarget(targetName)
	if err != nil {
		return err
	}
	if targetName, err = targetNameFrom(out, targetName); err != nil {
		return err
	}
	if err := outfile.Check(campaign.SummaryFile(out, merged.Shard)); err != nil {
		return err
	}
	if err := cmp.Or(merged.Move(out, targetName), merged.Save(out)); err != nil {
		return err
	}
	var backend []string
	if runspec.NeedsRealServer(target.Controller.Processes) {
		backend = []string{"--backend=envtest"}
	}
	for _, found := range merged.Findings {
		a.printFinding(found, target, backend)
	}
	a.printf("%s", merged.Text(target))
	return cmp.Or(incomplete, verdictOf(merged))
}

func readSummaries(paths []string, stdin io.Reader) (tries []*campaign.Summary, err error) {
	read := func(name string, r io.Reader) error {
		found, err := campaign.Read(name, r)
		tries = append(tries, found...)
		return err
	}
	for _, root := range paths {
		if root == "-" {
			err = errors.Join(err, read("standard input", stdin))
			continue
		}
		err = errors.Join(err, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if ofAShard, _ := path.Match("summary-*-of-*.json", entry.Name()); !ofAShard && name != root {
				return nil
			}
			file, err := os.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			return read(name, file)
		}))
	}
	return tries, err
}
