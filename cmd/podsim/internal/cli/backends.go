package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/podsim/podsim/kind"
	"github.com/podsim/podsim/sim"
)

// realClockParallel is how many scenarios run side by side by default where they mostly wait.
const realClockParallel = 8

// An opener makes a backend, once the flags have been parsed. A backend starts nothing before its first run.
type opener func() sim.Backend

// A backendEntry is one value of --backend.
type backendEntry struct {
	name string
	// prepare adds the backend's own flags, if it has any.
	prepare func(*pflag.FlagSet) opener
}

func backendTable() []backendEntry {
	return []backendEntry{
		{"memory", memoryBackend},
		{"envtest", envtestBackend},
		{"kind", kindBackend},
	}
}

func memoryBackend(*pflag.FlagSet) opener {
	return sim.Memory
}

func envtestBackend(flags *pflag.FlagSet) opener {
	var options sim.EnvtestOptions
	flags.BoolVar(&options.RealControlPlane, "real-control-plane", false,
		"envtest: run kube-controller-manager and kube-scheduler, not the stand-ins")
	flags.IntVar(&options.Servers, "servers", 1, "envtest: how many API servers there may be")
	return func() sim.Backend { return sim.Envtest(options) }
}

func kindBackend(flags *pflag.FlagSet) opener {
	options := kind.Options{Log: os.Stderr}
	flags.StringVar(&options.Name, "cluster", "", "kind: use the cluster of this `name`, or create it (default: a new one)")
	flags.BoolVar(&options.Keep, "keep-cluster", false, "kind: leave a cluster that podsim created running")
	flags.StringVar(&options.Image, "node-image", "", "kind: the node `image` (default: $"+kind.ImageVariable+", else kind's own)")
	flags.IntVar(&options.Workers, "workers", 2, "kind: how many workers a new cluster has")
	flags.BoolVar(&options.FakeNodes, "fake-nodes", false, "kind: serve nodes beyond the workers with the fake kubelet")
	realImages := flags.String("real-images", "", "kind: run images whose names have one of these comma-separated `prefixes` as they are")
	return func() sim.Backend {
		options.RealImages = strings.FieldsFunc(*realImages, func(r rune) bool { return r == ',' })
		return kind.New(options)
	}
}

// backendFlags are --backend and the flags of every backend.
type backendFlags struct {
	name    string
	flags   *pflag.FlagSet
	names   []string
	openers []opener
	owners  map[string]string // of each backend's own flags
}

func addBackendFlags(cmd *cobra.Command, defaultName string) *backendFlags {
	b := &backendFlags{flags: pflag.NewFlagSet("backend", pflag.ContinueOnError), owners: map[string]string{}}
	for _, entry := range backendTable() {
		own := pflag.NewFlagSet(entry.name, pflag.ContinueOnError)
		b.names, b.openers = append(b.names, entry.name), append(b.openers, entry.prepare(own))
		own.VisitAll(func(flag *pflag.Flag) { b.owners[flag.Name] = entry.name })
		b.flags.AddFlagSet(own)
	}
	b.flags.StringVar(&b.name, "backend", defaultName, "where to run: "+strings.Join(b.names, ", "))
	cmd.Flags().AddFlagSet(b.flags)
	completeWith(cmd, "backend", b.names, cobra.ShellCompDirectiveNoFileComp)
	return b
}

// open makes the chosen backend. The caller closes it.
func (b *backendFlags) open() (sim.Backend, error) {
	i := slices.Index(b.names, b.name)
	if i < 0 {
		return nil, fmt.Errorf("unknown backend %q; choose from %s", b.name, strings.Join(b.names, ", "))
	}
	for _, flag := range slices.Sorted(maps.Keys(b.owners)) {
		if b.flags.Changed(flag) && b.owners[flag] != b.name {
			return nil, fmt.Errorf("--%s needs --backend %s", flag, b.owners[flag])
		}
	}
	return b.openers[i](), nil
}

// capabilities returns those of the chosen backend, for a process that runs nothing on it.
func (b *backendFlags) capabilities() (sim.Capabilities, error) {
	backend, err := b.open()
	if err != nil {
		return sim.Capabilities{}, err
	}
	return backend.Capabilities(), backend.Close()
}

// backendsInPods names the backends that can run in an unprivileged pod. Real nodes need Docker.
func backendsInPods() (names []string) {
	for _, entry := range backendTable() {
		backend := entry.prepare(pflag.NewFlagSet(entry.name, pflag.ContinueOnError))()
		if !backend.Capabilities().RealNodes {
			names = append(names, entry.name)
		}
		_ = backend.Close() // it has started nothing
	}
	return names
}

// defaultParallel is how many scenarios one process runs side by side, unless --parallel says.
func defaultParallel(can sim.Capabilities) int {
	if can.VirtualClock {
		return 1
	}
	return realClockParallel
}

// words returns the flags that were given, for a command that replays a run.
func (b *backendFlags) words() []string {
	var words []string
	b.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			words = append(words, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return words
}
