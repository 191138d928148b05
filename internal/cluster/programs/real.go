package programs

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/podsim/podsim/internal/cluster/childprocess"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/podnet"
	"github.com/podsim/podsim/internal/cluster/proxy"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/runspec"
)

// leadsElsewhere matches the variables that would lead a client to the cluster that podsim itself runs in, or send its
// requests for loopback to a proxy.
var leadsElsewhere = regexp.MustCompile(`^(?:KUBERNETES_|(?i:https?|all)_(?i:proxy)=)`)

// New prepares the spec's processes for the real clock.
func New(ctx context.Context, spec *runspec.Spec, namespace string) (*Runner, error) {
	pair, err := proxy.LoopbackKeyPair()
	if err != nil {
		return nil, err
	}
	same := func(dir string) string { return dir }
	r, err := newRunner(ctx, spec, namespace, setting{seenDir: same, freePorts: childprocess.FreePorts, servingKey: pair})
	if err != nil {
		return nil, err
	}
	if err := r.claimFixed(ctx); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Launcher runs the processes on the real clock. A program that has no path is first looked for in bin, unless that is "".
func (r *Runner) Launcher(bin string) supervisor.Launcher {
	return func(ctx context.Context, l supervisor.Launch) error {
		api, err := proxy.Start(l.Config)
		if err != nil {
			return err
		}
		defer api.Close()
		if err := controlplane.WriteKubeconfig(filepath.Join(r.dir, kubeconfigFile), api.Config, l.Env.Namespace); err != nil {
			return err
		}
		network := podnet.CallerOf(l.Env)
		if err := r.writeRoots(network); err != nil {
			return err
		}
		pods, err := network.StartProxy()
		if err != nil {
			return err
		}
		defer pods.Close()
		return r.launch(ctx, l, func(index int, output io.Writer) (child, error) {
			process, err := childprocess.Start(r.controller.Processes[index].Name, r.realCommand(index, bin, pods), output)
			return realChild{process}, err
		}, 0)
	}
}

func (r *Runner) realCommand(index int, bin string, pods *podnet.Proxy) *exec.Cmd {
	process := r.controller.Processes[index]
	args, env := r.command(index)
	program := args[0]
	if process.Go != "" {
		program = r.built[process.Name]
	} else if bin != "" && filepath.Base(program) == program {
		if beside, err := exec.LookPath(filepath.Join(bin, program)); err == nil {
			program, args[0] = beside, beside
		}
	}
	cmd := exec.Command(program)
	cmd.Args, cmd.Dir = args, process.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), leadsElsewhere.MatchString), r.networkVariables(index, pods), env)
	return cmd
}

type realChild struct{ *childprocess.Process }

func (realChild) Hung() bool { return false }

func (c realChild) Listening(ctx context.Context, port int) <-chan struct{} {
	listening := make(chan struct{})
	go func() {
		if c.Await(ctx, childprocess.Accepts(loopbackAddress(port))) == nil {
			close(listening)
		}
	}()
	return listening
}
