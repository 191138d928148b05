package kindcluster

import (
	"context"
	"maps"
	"slices"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/dockernode"
	"github.com/podsim/podsim/kind/internal/stub"
	"github.com/podsim/podsim/kubeletfake"
)

// installAgents leaves alone the kubelets of a cluster that podsim did not create.
func (c *Cluster) installAgents(ctx context.Context, created bool) (err error) {
	first := c.workers[c.Workers()[0]]
	if c.killsChildAlone, err = first.KillsChildAlone(ctx); err != nil {
		return err
	}
	if c.hasAgents = created; !created {
		if c.hasAgents, err = first.HasAgent(ctx); !c.hasAgents {
			return err
		}
	}
	agent, err := stub.BuildAgent(ctx)
	if err != nil {
		return err
	}
	return c.onWorkers(func(worker *dockernode.Node) error {
		// A podsim that was killed may have left a shortage.
		if err := worker.Relieve(ctx, ""); err != nil {
			return err
		}
		return worker.InstallAgent(ctx, agent, stub.AgentVersion())
	})
}

func needsAgent(what string) error {
	return runspec.Unsupported("%s needs podsim's agent, which only the nodes of a cluster that podsim created have", what)
}

// checkScripts refuses those that need what this cluster's nodes lack.
func (c *Cluster) checkScripts(scripts []kubeletfake.PodScript) error {
	killsChild := func(run script.Run) bool { return run.OOMKill == script.OOMChild }
	fails := func(setup script.Setup) bool { return setup.Error != "" }
	for _, s := range scripts {
		if !c.hasAgents && (s.Sandbox != nil || slices.ContainsFunc(slices.Collect(maps.Values(s.Volumes)), fails)) {
			return needsAgent("a failing sandbox or volume")
		}
		for _, byKey := range []map[string]script.ContainerScript{s.Containers, s.Images} {
			for _, container := range byKey {
				if !c.killsChildAlone && slices.ContainsFunc(container.Runs, killsChild) {
					return runspec.Unsupported("on cgroup v2 a child is killed alone only if the kubelet has singleProcessOOMKill")
				}
			}
		}
	}
	return nil
}
