//go:build !unix

package subprocess

import (
	"os"
	"os/exec"
)

func keepFromTerminal(*exec.Cmd) {}

// awaitEnd relies on Windows letting any process be waited for.
func awaitEnd(parent int) {
	if process, err := os.FindProcess(parent); err == nil {
		_, _ = process.Wait() // how it ended makes no difference
	}
}
