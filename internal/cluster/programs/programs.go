package programs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/podsim/podsim/internal/cluster/childprocess"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/proxy"
	"github.com/podsim/podsim/internal/cluster/supervisor"
	"github.com/podsim/podsim/internal/keeper"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

const (
	// processStartLimit is how long a process may take to pass its ready check.
	processStartLimit = 90 * time.Second
	// processGrace is how long it has between SIGTERM and SIGKILL.
	processGrace = 10 * time.Second
)

// placeholder matches what podsim fills in. Any other ${...} is left for a shell.
var placeholder = regexp.MustCompile(`\$\{(?:(?:port|option)\.[^}]+|namespace|kubeconfig|certDir)\}`)

// leadsElsewhere matches the variables that would lead a client to the cluster that podsim itself runs in, or send its
// requests for loopback to a proxy.
var leadsElsewhere = regexp.MustCompile(`^(?:KUBERNETES_|(?i:https?|all)_(?i:proxy)=)`)

// A Runner runs a controller's Processes. Their ports and files last for the run, across restarts.
type Runner struct {
	controller *runspec.Controller
	values     map[string]string // by placeholder
	dir        string
	removeDir  func() error
	bin        string // the control plane's folder, if any
}

// New prepares the spec's processes. A program that has no path is first looked for in the folder bin, unless that is "".
func New(spec *runspec.Spec, namespace, bin string) (*Runner, error) {
	dir, remove, err := keeper.TempDir("podsim-run-")
	if err != nil {
		return nil, err
	}
	r := &Runner{controller: spec.Controller, bin: bin, dir: dir, removeDir: remove, values: map[string]string{
		"${namespace}": namespace, "${kubeconfig}": filepath.Join(dir, "kubeconfig"),
		// With TMPDIR set to dir, this is where controller-runtime looks.
		"${certDir}": upstream.ServingCertDir(dir),
	}}
	for name, value := range spec.Options {
		r.values["${option."+name+"}"] = value
	}
	if err := errors.Join(r.choosePorts(), r.writeServingCertificate()); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes the run's files.
func (r *Runner) Close() { _ = r.removeDir() } // At worst it is left in the temporary folder.

func (r *Runner) choosePorts() error {
	var names []string
	for _, process := range r.controller.Processes {
		for _, text := range slices.Concat(process.Exec, environment(process)) {
			names = append(names, placeholder.FindAllString(text, -1)...)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	ports, err := childprocess.FreePorts(len(names))
	if err != nil {
		return err
	}
	for i, name := range names {
		if strings.HasPrefix(name, "${port.") {
			r.values[name] = strconv.Itoa(ports[i])
		}
	}
	return nil
}

// Address returns the loopback address of a named port.
func (r *Runner) Address(port string) (string, error) {
	number, ok := r.values["${port."+port+"}"]
	if !ok {
		return "", fmt.Errorf("no process is given ${port.%s}", port)
	}
	return "127.0.0.1:" + number, nil
}

func environment(process runspec.Process) []string {
	var env []string
	for name, value := range process.Env {
		env = append(env, name+"="+value)
	}
	return env
}

func (r *Runner) expand(texts []string) []string {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = placeholder.ReplaceAllStringFunc(text, func(name string) string { return r.values[name] })
	}
	return expanded
}

// Launch starts the processes in order, and returns when ctx or any one of them has ended.
func (r *Runner) Launch(ctx context.Context, l supervisor.Launch) error {
	api, err := proxy.Start(l.Config)
	if err != nil {
		return err
	}
	defer api.Close()
	if err := controlplane.WriteKubeconfig(r.values["${kubeconfig}"], api.Config, l.Env.Namespace); err != nil {
		return err
	}
	var running []*childprocess.Process
	defer func() { stopAll(ctx, running) }()
	ended := make(chan *childprocess.Process, len(r.controller.Processes))
	for _, process := range r.controller.Processes {
		output := &lineWriter{prefix: "[" + process.Name + "] ", line: l.Output.Line}
		started, err := childprocess.Start(process.Name, r.command(process), output)
		if err != nil {
			return err
		}
		running = append(running, started)
		go func() { <-started.Done(); ended <- started }()
		if err := r.await(ctx, started, process.Ready); err != nil {
			return err
		}
	}
	l.Ready()
	select {
	case <-ctx.Done():
		return nil
	case dead := <-ended:
		return fmt.Errorf("%s\n%s", dead.Ending(), dead.Output())
	}
}

func (r *Runner) command(process runspec.Process) *exec.Cmd {
	argv := r.expand(process.Exec)
	if r.bin != "" && filepath.Base(argv[0]) == argv[0] {
		if beside, err := exec.LookPath(filepath.Join(r.bin, argv[0])); err == nil {
			argv[0] = beside
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = process.Dir
	inherited := slices.DeleteFunc(cmd.Environ(), leadsElsewhere.MatchString)
	cmd.Env = slices.Concat(inherited, []string{"TMPDIR=" + r.dir}, r.expand(environment(process)))
	cmd.Env = append(cmd.Env, "KUBECONFIG="+r.values["${kubeconfig}"])
	return cmd
}

func (r *Runner) await(ctx context.Context, process *childprocess.Process, ready *runspec.Readiness) error {
	if ready == nil || ready.TCP == "" {
		return nil
	}
	address, err := r.Address(ready.TCP)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, processStartLimit)
	defer cancel()
	return process.Await(ctx, childprocess.Accepts(address))
}

// stopAll ends the processes: gracefully if that is what they were told, and otherwise at once.
func stopAll(ctx context.Context, processes []*childprocess.Process) {
	var stopping sync.WaitGroup
	for _, process := range processes {
		if errors.Is(context.Cause(ctx), context.Canceled) {
			stopping.Go(func() { process.Stop(processGrace) })
		} else {
			stopping.Go(process.Kill)
		}
	}
	stopping.Wait()
}

func (r *Runner) writeServingCertificate() error {
	pair, err := proxy.LoopbackKeyPair()
	if err != nil {
		return err
	}
	dir := r.values["${certDir}"]
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, upstream.ServingCertFile), pair.Cert, 0o600),
		os.WriteFile(filepath.Join(dir, upstream.ServingKeyFile), pair.Key, 0o600),
	)
}
