//go:build !unix

package atexit

import "os"

// A Command does nothing where there is no shell to rely on.
type Command struct{}

// Start returns a Command that never runs.
func Start(string, ...string) (*Command, error) { return &Command{}, nil }

// Run does nothing.
func (*Command) Run() error { return nil }

// Cancel does nothing.
func (*Command) Cancel() {}

// TempDir makes a private folder that lasts until remove is called.
func TempDir(pattern string) (dir string, remove func() error, err error) {
	dir, err = os.MkdirTemp("", pattern)
	return dir, func() error { return os.RemoveAll(dir) }, err
}
