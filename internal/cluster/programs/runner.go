package programs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/cluster/gobuild"
	"github.com/podsim/podsim/internal/cluster/proxy"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

const (
	kubeconfigFile  = "kubeconfig"
	runFolderPrefix = "podsim-run-"
)

// A Runner runs a controller's Processes. Their ports and files last for the run, across restarts.
type Runner struct {
	controller *runspec.Controller
	built      map[string]string // the programs from Go source, by process
	ports      map[string]int
	values     map[string]string // by placeholder
	// dir is the run's folder, and seenDir its name to the processes.
	dir, seenDir string
	cleanUps     []func() error
}

// A setting is what differs between the real clock and virtual time before any process starts.
type setting struct {
	virtual    bool
	seenDir    func(dir string) string
	freePorts  func(count int) ([]int, error)
	servingKey proxy.KeyPair
}

func newRunner(ctx context.Context, spec *runspec.Spec, namespace string, s setting) (*Runner, error) {
	r := &Runner{controller: spec.Controller, built: map[string]string{}, ports: map[string]int{}}
	var err error
	for _, process := range r.controller.Processes {
		if info, err := os.Stat(filepath.Clean(process.Dir)); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the process %q is to run in %s, which is no folder", process.Name, process.Dir)
		}
		if process.Go == "" {
			continue
		}
		if r.built[process.Name], err = gobuild.Program(ctx, process, s.virtual); err != nil {
			return nil, err
		}
	}
	names := runspec.PlaceholderNames("port", r.controller.Processes...)
	ports, err := s.freePorts(len(names))
	if err != nil {
		return nil, err
	}
	dir, remove, err := atexit.TempDir(runFolderPrefix)
	if err != nil {
		return nil, err
	}
	r.dir, r.seenDir, r.cleanUps = dir, s.seenDir(dir), []func() error{remove}
	r.values = map[string]string{
		"${namespace}": namespace, "${kubeconfig}": filepath.Join(r.seenDir, kubeconfigFile), "${inPod}": strconv.FormatBool(s.virtual),
		// With TMPDIR set to the run's folder, this is where controller-runtime looks.
		"${certDir}": upstream.ServingCertDir(r.seenDir),
	}
	for name, value := range spec.Options {
		r.values["${option."+name+"}"] = value
	}
	for i, name := range names {
		r.ports[name], r.values["${port."+name+"}"] = ports[i], strconv.Itoa(ports[i])
	}
	if err := r.writeFiles(s.servingKey); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close removes the run's files.
func (r *Runner) Close() {
	for _, cleanUp := range slices.Backward(r.cleanUps) {
		_ = cleanUp() // At worst something is left in the temporary folder.
	}
}

// filesFolder is where the files of the process with an index are, within the run's folder.
func filesFolder(index int) string { return filepath.Join("files", strconv.Itoa(index)) }

// expand fills in the placeholders in a text of the process with an index.
func (r *Runner) expand(index int, text string) string {
	return runspec.Placeholder.ReplaceAllStringFunc(text, func(placeholder string) string {
		if parts := runspec.Placeholder.FindStringSubmatch(placeholder); parts[1] == "file" {
			return filepath.Join(r.seenDir, filesFolder(index), parts[2])
		}
		return r.values[placeholder]
	})
}

// command returns the arguments of the process with an index, and the variables that it has on every backend.
// A program from Go source sees the process's name as its own, which is what its writes are put down to.
func (r *Runner) command(index int) (args, env []string) {
	process := r.controller.Processes[index]
	for _, arg := range slices.Concat(process.Exec, process.Args) {
		args = append(args, r.expand(index, arg))
	}
	if process.Go != "" {
		args = slices.Insert(args, 0, process.Name)
	}
	env = []string{"TMPDIR=" + r.seenDir}
	for _, name := range slices.Sorted(maps.Keys(process.Env)) {
		env = append(env, name+"="+r.expand(index, process.Env[name]))
	}
	return args, append(env, "KUBECONFIG="+r.values["${kubeconfig}"])
}

func (r *Runner) writeFiles(serving proxy.KeyPair) error {
	errs := []error{writeFolder(upstream.ServingCertDir(r.dir), map[string]string{
		upstream.ServingCertFile: string(serving.Cert), upstream.ServingKeyFile: string(serving.Key),
		corev1.ServiceAccountRootCAKey: string(serving.Cert),
	})}
	for i, process := range r.controller.Processes {
		files := map[string]string{}
		for name, text := range process.Files {
			files[name] = r.expand(i, text)
		}
		errs = append(errs, writeFolder(filepath.Join(r.dir, filesFolder(i)), files))
	}
	return errors.Join(errs...)
}

func writeFolder(folder string, files map[string]string) error {
	if len(files) == 0 {
		return nil
	}
	errs := []error{os.MkdirAll(folder, 0o700)}
	for name, text := range files {
		errs = append(errs, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return errors.Join(errs...)
}
