package programs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/podsim/podsim/internal/atexit"
	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/upstream"
)

// claimFixed is for the real clock, where a fixed port or folder is the whole machine's. It waits until no other run has
// any, and then links each of the folders to the run's certificate. What it finds taken by another program is an error.
func (r *Runner) claimFixed(ctx context.Context) error {
	ports, dirs := r.fixed()
	if len(ports)+len(dirs) == 0 {
		return nil
	}
	const retry = 200 * time.Millisecond
	lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("podsim-fixed-%d.lock", os.Getuid())))
	if _, err := lock.TryLockContext(ctx, retry); err != nil {
		return err
	}
	r.cleanUps = append(r.cleanUps, lock.Unlock)
	for _, port := range ports {
		if (Loopback{}).Listens(port) {
			return fmt.Errorf("the port %d is taken by a program that podsim has not started", port)
		}
	}
	for _, dir := range dirs {
		if err := r.link(dir); err != nil {
			return fmt.Errorf("certDirs: %w", err)
		}
	}
	return nil
}

func (r *Runner) fixed() (ports []int, dirs []string) {
	names := slices.Collect(maps.Values(r.controller.Webhooks))
	for _, process := range r.controller.Processes {
		for _, dir := range process.CertDirs {
			dirs = append(dirs, filepath.Clean(dir))
		}
		if process.Ready != nil {
			names = append(names, process.Ready.TCP)
		}
	}
	for _, name := range names {
		if port, fixed := runspec.FixedPort(name); fixed && r.ports[name] == 0 {
			ports = append(ports, port)
		}
	}
	slices.Sort(dirs)
	return ports, slices.Compact(dirs)
}

// link leaves alone whatever is at dir already, unless that is the link of a run which was killed a moment ago.
func (r *Runner) link(dir string) error {
	if target, err := os.Readlink(dir); err == nil && strings.Contains(target, runFolderPrefix) {
		_ = os.Remove(dir) // If it stays, the next call says so.
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	certs := upstream.ServingCertDir(r.dir)
	if err := os.Symlink(certs, dir); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and podsim will not replace it: remove it, or leave it out of certDirs to use what it holds", dir)
	} else if err != nil {
		return err
	}
	unlink, err := atexit.Start(`[ "$(readlink "$1")" != "$2" ] || rm -- "$1"`, dir, certs)
	if err != nil {
		return errors.Join(err, os.Remove(dir))
	}
	r.cleanUps = append(r.cleanUps, unlink.Run)
	return nil
}
