package lockstep

import (
	"crypto/rand"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// namelessFile makes a file in the folder and removes its name, since this system has no files in memory that can grow.
func namelessFile(folder string) (int, error) {
	path := filepath.Join(folder, rand.Text())
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err == nil {
		_ = unix.Unlink(path) // Otherwise it goes with the folder.
	}
	return fd, err
}
