//go:build !unix

package campaign

import "os/exec"

func keepFromTerminal(*exec.Cmd) {}
