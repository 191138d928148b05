package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	mebibyte = 1 << 20
	// mostMebibytes is well past the limit that podsim sets.
	mostMebibytes = 256
)

// oomKillChild has the kernel kill a child for want of memory.
//
// The victim is never the main process, because containerd then often sees the exit before the OOM
// event and reports a plain Error. A parent can wait for the event to arrive.
func oomKillChild() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.Command(self, "allocate") //nolint:noctx // The kernel ends it.
	err = child.Run()
	if child.ProcessState == nil || child.ProcessState.Exited() {
		return fmt.Errorf("the kernel did not kill the child: %w", err)
	}
	return nil
}

// allocate gives up if it meets no limit, so that it never endangers a machine.
func allocate() error {
	var held [][]byte
	for range mostMebibytes {
		held = append(held, bytes.Repeat([]byte{1}, mebibyte))
	}
	runtime.KeepAlive(held)
	return errors.New("met no memory limit")
}

func fillDisk() error {
	return os.WriteFile(filepath.Join(protocol.Scratch, "fill"), make([]byte, 2*protocol.DiskLimit), 0o600)
}
