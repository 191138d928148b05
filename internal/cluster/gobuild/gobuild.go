package gobuild

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"sync"

	"github.com/podsim/podsim/internal/runspec"
)

// builtVariable begins the names of the variables by which a process hands its builds to its workers.
const builtVariable = "PODSIM_BUILT_"

// A request is one program to build.
type request struct {
	// label is the package as the user named it.
	label string
	// dir is where the go command runs, and pkg what it is given.
	dir, pkg string
	virtual  bool
}

func newRequest(p runspec.Process, virtual bool) (request, error) {
	r := request{label: p.Go, dir: p.From, pkg: p.Go, virtual: virtual}
	folder := p.Go
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(p.From, folder)
	}
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		r.dir, r.pkg = folder, "."
	} else if build.IsLocalImport(p.Go) || filepath.IsAbs(p.Go) {
		return r, fmt.Errorf("there is no folder %s", folder)
	}
	var err error
	r.dir, err = filepath.Abs(r.dir)
	return r, err
}

func (r request) key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %t", r.dir, r.pkg, r.virtual))
	return hex.EncodeToString(sum[:8])
}

type outcome struct {
	path string
	err  error
}

// built holds what this process has built, by key. Its runs all use one build, even if the source changes meanwhile.
var built = struct {
	sync.Mutex
	byKey map[string]outcome
}{byKey: map[string]outcome{}}

// Program returns the path of a process's program, which it builds the first time that it is asked. If that takes work,
// progress goes to standard error.
func Program(ctx context.Context, p runspec.Process, virtual bool) (string, error) {
	r, err := newRequest(p, virtual)
	if err != nil {
		return "", fmt.Errorf("building %s for the process %q: %w", p.Go, p.Name, err)
	}
	built.Lock()
	defer built.Unlock()
	key := r.key()
	o, known := built.byKey[key]
	if !known {
		if o.path = os.Getenv(builtVariable + key); o.path == "" {
			o.path, o.err = r.build(ctx)
		}
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		built.byKey[key] = o
	}
	if o.err != nil {
		return "", fmt.Errorf("building %s for the process %q: %w", p.Go, p.Name, o.err)
	}
	return o.path, nil
}

// All builds each of a controller's programs, so that no run's time includes that.
func All(ctx context.Context, controller *runspec.Controller, virtual bool) error {
	for _, p := range controller.Processes {
		if p.Go == "" {
			continue
		}
		if _, err := Program(ctx, p, virtual); err != nil {
			return err
		}
	}
	return nil
}

// Environ returns the variables with which another process of podsim uses the builds of this one.
func Environ() []string {
	built.Lock()
	defer built.Unlock()
	var variables []string
	for key, o := range built.byKey {
		variables = append(variables, builtVariable+key+"="+o.path)
	}
	return variables
}
