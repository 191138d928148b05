package gobuild

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockPoll = 100 * time.Millisecond
	// keptFor is how long a build stays in the cache unused. It outlasts a soak, which starts one again and again.
	keptFor = 5 * 24 * time.Hour
	// keptBuilds bounds the earlier builds of one program that are kept for runs which may still use them.
	keptBuilds = 8
)

// An entry is one program's folder in the cache, which one process holds at a time.
type entry struct {
	folder string
	lock   *flock.Flock
}

func openEntry(ctx context.Context, r request) (*entry, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	all := filepath.Join(cache, "podsim", "programs")
	e := &entry{folder: filepath.Join(all, r.key())}
	if err := os.MkdirAll(e.folder, 0o700); err != nil {
		return nil, err
	}
	_ = os.Chtimes(e.folder, time.Time{}, time.Now()) // At worst it is built again.
	removeUnused(filepath.Join(all, "*"), 0)
	e.lock = flock.New(filepath.Join(e.folder, "lock"))
	if locked, _ := e.lock.TryLock(); !locked {
		fmt.Fprintf(os.Stderr, "podsim: waiting for another process to build %s\n", r.label)
		_, err = e.lock.TryLockContext(ctx, lockPoll)
	}
	return e, err
}

func (e *entry) close() { _ = e.lock.Close() }

// pin returns a second name for the present build. The go command puts a new file in place of the first.
func (e *entry) pin(output string) (string, error) {
	current, err := os.Stat(output)
	if err != nil {
		return "", err
	}
	pattern := filepath.Join(e.folder, "build-*")
	pinned, _ := filepath.Glob(pattern)
	for _, path := range pinned {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, current) {
			return path, nil
		}
	}
	removeUnused(pattern, keptBuilds)
	path := filepath.Join(e.folder, "build-"+rand.Text()+executableSuffix())
	return path, os.Link(output, path)
}

// removeUnused removes what matches a pattern and is old. If most is not 0, it leaves only that many of the newest.
func removeUnused(pattern string, most int) {
	paths, _ := filepath.Glob(pattern)
	used := map[string]time.Time{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			used[path] = info.ModTime()
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[b].Compare(used[a]) })
	for i, path := range newestFirst {
		if time.Since(used[path]) > keptFor || most > 0 && i >= most {
			_ = os.RemoveAll(path) // It is tried again the next time.
		}
	}
}
