package programs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/identity"
	"github.com/podsim/podsim/internal/cluster/lockstep"
	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

const (
	// firstVirtualPort is above the ports that programs have by default.
	firstVirtualPort = 20_001
	accountFolder    = "serviceaccount"
)

// NewVirtual prepares the spec's processes for virtual time. Call it outside the bubble.
func NewVirtual(ctx context.Context, spec *runspec.Spec, namespace string) (*Runner, error) {
	r, err := newRunner(ctx, spec, namespace, setting{
		virtual: true, seenDir: lockstep.FolderPath, freePorts: virtualPorts, servingKey: lockstep.KeyPair(),
	})
	if err != nil {
		return nil, err
	}
	accountNamespace, _, _ := strings.Cut(spec.Controller.ServiceAccount, "/")
	if accountNamespace == metav1.NamespaceDefault { // What the set-up has there, such as its Role, is placed in the run's.
		accountNamespace = namespace
	}
	err = errors.Join(
		controlplane.WriteKubeconfig(filepath.Join(r.dir, kubeconfigFile), &rest.Config{Host: lockstep.PlainURL}, namespace),
		writeFolder(filepath.Join(r.dir, accountFolder), map[string]string{
			"namespace": cmp.Or(accountNamespace, namespace), "ca.crt": string(lockstep.KeyPair().Cert),
			"token": identity.ProgramToken(spec.Controller.ServiceAccount),
		}),
	)
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func virtualPorts(count int) ([]int, error) {
	ports := make([]int, count)
	for i := range ports {
		ports[i] = firstVirtualPort + i
	}
	return ports, nil
}

// VirtualLauncher runs the processes in a group.
func (r *Runner) VirtualLauncher(group *lockstep.Group) supervisor.Launcher {
	return func(ctx context.Context, l supervisor.Launch) error {
		network := podnet.CallerOf(l.Env)
		if err := r.writeRoots(network); err != nil {
			return err
		}
		return r.launch(ctx, l, func(index int, output io.Writer) (child, error) {
			process := r.controller.Processes[index]
			args, env := r.command(index)
			return group.Start(lockstep.Command{
				Name: process.Name, Path: r.built[process.Name], Args: args, Env: r.podEnvironment(process, env), Dir: process.Dir,
				Folder: r.dir, API: l.Config.Transport, APIHost: l.Config.Host, Network: network,
				Output: output, Log: func(text string) { l.Output.Line("[podsim] " + text) },
			})
		}, supervisor.BootTime)
	}
}

// podEnvironment has nothing of podsim's own, with which a seed would not replay on another machine.
func (r *Runner) podEnvironment(process runspec.Process, own []string) []string {
	defaults := []string{
		"HOME=" + r.seenDir, "HOSTNAME=" + process.Name, "TZ=UTC",
		"KUBERNETES_SERVICE_HOST=" + lockstep.APIAddress, "KUBERNETES_SERVICE_PORT=443",
		// With no such folder, the machine's own certificates stay out of the run.
		r.rootsVariable(), "SSL_CERT_DIR=" + filepath.Join(r.seenDir, "no-roots"),
	}
	fixed := []string{"GOMAXPROCS=1", podsimlink.MountsVariable + "=" + strings.Join(r.mounts(process), "\n")}
	byName := map[string]string{}
	for _, variable := range slices.Concat(defaults, own, fixed) {
		name, _, _ := strings.Cut(variable, "=")
		byName[name] = variable
	}
	return slices.Sorted(maps.Values(byName))
}
