//go:build unix

package campaign

import (
	"os/exec"
	"syscall"
)

// keepFromTerminal has a worker hear of Ctrl-C once, from the campaign: a second interrupt would kill it.
func keepFromTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
