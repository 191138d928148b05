package kindcluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kindapi "sigs.k8s.io/kind/pkg/cluster"
	kindexec "sigs.k8s.io/kind/pkg/exec"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
	"github.com/podsim/podsim/kind/internal/dockernode"
)

// patches suit a cluster to sharing a busy machine with its tests.
var patches = []string{`
kind: KubeletConfiguration
# A slow pull must not hold up the pods of other scenarios.
serializeImagePulls: false
registryPullQPS: 0
# From 1.35 a kubelet refuses to start on cgroup v1. kind skips kubeadm's preflight, which refuses too.
failCgroupV1: false
# On cgroup v2 the kernel would otherwise kill a whole container along with its child.
singleProcessOOMKill: true
`, `
kind: ClusterConfiguration
controllerManager: {extraArgs: {leader-elect: "false"}}
scheduler: {extraArgs: {leader-elect: "false"}}
etcd: {local: {extraArgs: {unsafe-no-fsync: "true"}}}
`}

func layout(workers int) *v1alpha4.Cluster {
	config := &v1alpha4.Cluster{KubeadmConfigPatches: patches, Nodes: []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}}}
	for n := range workers {
		config.Nodes = append(config.Nodes, v1alpha4.Node{
			Role:                 v1alpha4.WorkerRole,
			KubeadmConfigPatches: []string{"kind: JoinConfiguration\nnodeRegistration: {name: " + runspec.NodeName(n+1) + "}"},
		})
	}
	return config
}

// removeNodes is what deleting a cluster comes to. It looks twice, for a node that Docker was still starting.
const removeNodes = `for pause in 0 10; do sleep $pause
	docker ps --all --quiet --filter "label=` + upstream.KindClusterLabel + `=$1" |
		while read -r id; do docker rm --force --volumes "$id"; done
done >/dev/null 2>&1`

// create leaves nothing behind if it fails or ctx ends. Unless the cluster is to be kept, it goes when this process does.
func (c *Cluster) create(ctx context.Context, o Options) (err error) {
	if !o.Keep {
		if c.removal, err = atexit.Start(removeNodes, c.name); err != nil {
			return err
		}
	}
	if err = c.createNodes(ctx, o); err != nil {
		c.cancelRemoval()
	}
	return err
}

func (c *Cluster) cancelRemoval() {
	if c.removal != nil {
		c.removal.Cancel()
	}
}

// checkLabel fails if removeNodes would not find the nodes. Nobody would be left to see it fail later.
func (c *Cluster) checkLabel(ctx context.Context) error {
	found, err := dockernode.Docker(ctx, nil, "ps", "--quiet", "--filter", "label="+upstream.KindClusterLabel+"="+c.name)
	if err == nil && found == "" {
		return fmt.Errorf("podsim does not know this version of kind: no node has the label %s", upstream.KindClusterLabel)
	}
	return err
}

func (c *Cluster) createNodes(ctx context.Context, o Options) error {
	created := make(chan error, 1)
	go func() {
		created <- withScratchKubeconfig(func(path string) error {
			return c.provider.Create(c.name,
				kindapi.CreateWithV1Alpha4Config(layout(o.Workers)), kindapi.CreateWithNodeImage(o.Image),
				kindapi.CreateWithKubeconfigPath(path))
		})
	}()
	select {
	case err := <-created:
		if err != nil {
			return fmt.Errorf("creating the kind cluster %s: %w", c.name, withOutput(err))
		}
		return nil
	case <-ctx.Done():
	}
	// kind cannot be cancelled, but it gives up once its nodes are gone.
	for {
		err := c.delete()
		select {
		case <-created:
			return errors.Join(ctx.Err(), err, c.delete())
		case <-time.After(time.Second):
		}
	}
}

func (c *Cluster) delete() error {
	return withScratchKubeconfig(func(path string) error { return c.provider.Delete(c.name, path) })
}

// withScratchKubeconfig gives kind a file to edit that is not the user's.
func withScratchKubeconfig(use func(path string) error) error {
	dir, remove, err := atexit.TempDir("podsim-kind-")
	if err != nil {
		return err
	}
	return errors.Join(use(filepath.Join(dir, "kubeconfig")), remove())
}

// withOutput adds the end of what a failed command printed, which kind keeps out of its errors.
func withOutput(err error) error {
	const shownBytes = 2000
	if failed := kindexec.RunErrorForError(err); failed != nil {
		return fmt.Errorf("%w\n%s", err, failed.Output[max(0, len(failed.Output)-shownBytes):])
	}
	return err
}
