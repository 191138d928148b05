//go:build !unix

package keeper

import "os"

// A Keeper does nothing where there is no shell to rely on.
type Keeper struct{}

// Start returns a keeper that never runs the command.
func Start(string, ...string) (*Keeper, error) { return &Keeper{}, nil }

// Dismiss does nothing.
func (*Keeper) Dismiss() {}

// TempDir makes a private folder that lasts until remove is called.
func TempDir(pattern string) (dir string, remove func() error, err error) {
	dir, err = os.MkdirTemp("", pattern)
	return dir, func() error { return os.RemoveAll(dir) }, err
}
