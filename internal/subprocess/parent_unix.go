//go:build unix

package subprocess

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

const parentCheckInterval = 100 * time.Millisecond

// keepFromTerminal has a worker hear of Ctrl-C once, from its parent: a second interrupt would kill it.
func keepFromTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// awaitEnd relies on an orphan getting another parent.
func awaitEnd(parent int) {
	for os.Getppid() == parent {
		time.Sleep(parentCheckInterval)
	}
}
