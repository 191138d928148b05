package cluster

import (
	"bytes"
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

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/cluster/child"
	"github.com/podsim/podsim/internal/cluster/controlplane"
	"github.com/podsim/podsim/internal/cluster/proxy"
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

// programs runs a controller's Processes. Their ports and files last for the run, across restarts.
type programs struct {
	controller *Controller
	values     map[string]string // by placeholder
	dir        string
	removeDir  func() error
	bin        string // the control plane's folder, if any
}

func newPrograms(spec *Spec, namespace string, h host) (*programs, error) {
	dir, remove, err := atexit.TempDir("podsim-run-")
	if err != nil {
		return nil, err
	}
	p := &programs{controller: spec.Controller, dir: dir, removeDir: remove, values: map[string]string{
		"${namespace}": namespace, "${kubeconfig}": filepath.Join(dir, "kubeconfig"),
		// With TMPDIR set to dir, this is where controller-runtime looks.
		"${certDir}": filepath.Join(dir, "k8s-webhook-server", "serving-certs"),
	}}
	if h != nil {
		p.bin = h.Bin()
	}
	for name, value := range spec.Options {
		p.values["${option."+name+"}"] = value
	}
	if err := errors.Join(p.choosePorts(), p.writeServingCertificate()); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *programs) close() { _ = p.removeDir() } // At worst it is left in the temporary folder.

func (p *programs) choosePorts() error {
	var names []string
	for _, process := range p.controller.Processes {
		for _, text := range slices.Concat(process.Exec, environment(process)) {
			names = append(names, placeholder.FindAllString(text, -1)...)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	ports, err := child.FreePorts(len(names))
	if err != nil {
		return err
	}
	for i, name := range names {
		if strings.HasPrefix(name, "${port.") {
			p.values[name] = strconv.Itoa(ports[i])
		}
	}
	return nil
}

// address returns the loopback address of a named port.
func (p *programs) address(port string) (string, error) {
	number, ok := p.values["${port."+port+"}"]
	if !ok {
		return "", fmt.Errorf("no process is given ${port.%s}", port)
	}
	return "127.0.0.1:" + number, nil
}

func environment(process Process) []string {
	var env []string
	for name, value := range process.Env {
		env = append(env, name+"="+value)
	}
	return env
}

func (p *programs) expand(texts []string) []string {
	expanded := make([]string, len(texts))
	for i, text := range texts {
		expanded[i] = placeholder.ReplaceAllStringFunc(text, func(name string) string { return p.values[name] })
	}
	return expanded
}

// launch starts the processes in order, and returns when ctx or any one of them has ended.
func (p *programs) launch(ctx context.Context, l launch) error {
	api, err := proxy.Start(l.config)
	if err != nil {
		return err
	}
	defer api.Close()
	if err := controlplane.WriteKubeconfig(p.values["${kubeconfig}"], api.Config, l.env.Namespace); err != nil {
		return err
	}
	var running []*child.Process
	defer func() { stopAll(ctx, running) }()
	ended := make(chan *child.Process, len(p.controller.Processes))
	for _, process := range p.controller.Processes {
		started, err := child.Start(process.Name, p.command(process), &lineWriter{prefix: "[" + process.Name + "] ", line: l.output.Line})
		if err != nil {
			return err
		}
		running = append(running, started)
		go func() { <-started.Done(); ended <- started }()
		if err := p.await(ctx, started, process.Ready); err != nil {
			return err
		}
	}
	l.ready()
	select {
	case <-ctx.Done():
		return nil
	case dead := <-ended:
		return fmt.Errorf("%s\n%s", dead.Ending(), dead.Output())
	}
}

func (p *programs) command(process Process) *exec.Cmd {
	argv := p.expand(process.Exec)
	if p.bin != "" && filepath.Base(argv[0]) == argv[0] {
		if beside, err := exec.LookPath(filepath.Join(p.bin, argv[0])); err == nil {
			argv[0] = beside
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = process.Dir
	inherited := slices.DeleteFunc(cmd.Environ(), leadsElsewhere.MatchString)
	cmd.Env = slices.Concat(inherited, []string{"TMPDIR=" + p.dir}, p.expand(environment(process)), []string{"KUBECONFIG=" + p.values["${kubeconfig}"]})
	return cmd
}

func (p *programs) await(ctx context.Context, process *child.Process, ready *Readiness) error {
	if ready == nil || ready.TCP == "" {
		return nil
	}
	address, err := p.address(ready.TCP)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, processStartLimit)
	defer cancel()
	return process.Await(ctx, child.Accepts(address))
}

// stopAll ends the processes: gracefully if that is what they were told, and otherwise at once.
func stopAll(ctx context.Context, processes []*child.Process) {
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

func (p *programs) writeServingCertificate() error {
	pair, err := proxy.LoopbackKeyPair()
	if err != nil {
		return err
	}
	dir := p.values["${certDir}"]
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "tls.crt"), pair.Cert, 0o600),
		os.WriteFile(filepath.Join(dir, "tls.key"), pair.Key, 0o600),
	)
}

// longestLine is where output without a line break is cut.
const longestLine = 64 << 10

// lineWriter hands on what a process prints, a line at a time.
type lineWriter struct {
	prefix  string
	line    func(string)
	partial []byte
}

func (w *lineWriter) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		if w.partial = append(w.partial, piece...); piece[len(piece)-1] == '\n' || len(w.partial) > longestLine {
			w.line(w.prefix + strings.TrimRight(string(w.partial), "\r\n"))
			w.partial = w.partial[:0]
		}
	}
	return len(text), nil
}
