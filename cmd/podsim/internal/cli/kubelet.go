package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/format"
	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

type kubeletFlags struct {
	kubeconfig, pods string
	standIns         bool
	options          kubeletfake.Options
}

func (a *app) kubeletCommand() *cobra.Command {
	var f kubeletFlags
	cmd := &cobra.Command{
		Use:   "kubelet --kubeconfig FILE",
		Short: "Serve fake nodes in an API server of yours",
		Long: "Register fake nodes in the cluster that a kubeconfig names, and run the pods that are bound to them, until interrupted.\n" +
			"The Nodes stay afterwards, and a later kubelet takes them over. It refuses the name of any other Node.",
		Example: "  podsim kubelet --kubeconfig test.kubeconfig --node fake-1,fake-2 --pods pods.yaml",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.kubelet(cmd.Context(), f) },
	}
	addReleaseFlag(cmd, &f.options.Kubernetes, "1.34")
	flags := cmd.Flags()
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the `file` whose current context is the cluster; there is no default")
	flags.StringVar(&f.pods, "pods", "", "a `file` with a scenario's \"pods\", which say how pods behave")
	flags.StringSliceVar(&f.options.Nodes, "node", []string{runspec.NodeName(1)}, "the `names` of the nodes")
	flags.BoolVar(&f.standIns, "stand-ins", false, "also stand in for the scheduler and the controller manager, on a bare API server")
	flags.BoolVar(&f.options.Untainted, "untainted", false, "let a real scheduler put any pod on the nodes, real workloads included")
	flags.Uint64Var(&f.options.Seed, "seed", 1, "picks container IDs and, with --vary, variations")
	flags.BoolVar(&f.options.Vary, "vary", false, "let the seed choose among the variations that real kubelets show")
	return cmd
}

func (a *app) kubelet(ctx context.Context, f kubeletFlags) (err error) {
	if f.kubeconfig == "" {
		return errors.New("give --kubeconfig: podsim touches only a cluster that it is told to")
	}
	if f.pods != "" {
		if f.options.Scripts, err = format.LoadPods(f.pods); err != nil {
			return err
		}
	}
	config, err := readKubeconfig(f.kubeconfig)
	if err != nil {
		return fmt.Errorf("%s: %w", f.kubeconfig, err)
	}
	kubelet, err := f.start(ctx, config)
	if err != nil {
		return fmt.Errorf("%s: %w", config.Host, err)
	}
	a.printf("Serving %s in %s. Interrupt to stop.\n", strings.Join(f.options.Nodes, ", "), config.Host)
	if !f.standIns && !f.options.Untainted {
		a.printf("A scheduler puts only pods there that tolerate %s.\n", kubeletfake.FakeNodeKey)
	}
	select {
	case <-ctx.Done():
		return nil
	case <-kubelet.Done():
		return fmt.Errorf("%s: %w", config.Host, kubelet.Err())
	}
}

func (f kubeletFlags) start(ctx context.Context, config *rest.Config) (*kubeletfake.Kubelet, error) {
	if f.standIns {
		return sim.Serve(ctx, config, sim.ServeOptions{Kubelet: f.options})
	}
	config.QPS, config.UserAgent = -1, "kubelet"
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	kubelet := kubeletfake.New(client, f.options)
	return kubelet, kubelet.Start(ctx)
}

// readKubeconfig reads one file, and never falls back to the environment or to the cluster that it runs in.
func readKubeconfig(file string) (*rest.Config, error) {
	loaded, err := (&clientcmd.ClientConfigLoadingRules{ExplicitPath: file}).Load()
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*loaded, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("it names no cluster")
	}
	return config, err
}
