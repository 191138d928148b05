//go:build !unix

package childprocess

import (
	"os/exec"
	"syscall"
)

// Without process groups and signals, a program can only be killed, and alone.
type group struct{ cmd *exec.Cmd }

func startGroup(cmd *exec.Cmd) (*group, error) { return &group{cmd}, cmd.Start() }

func (g *group) signal(syscall.Signal) { g.kill() }

func (g *group) kill() { _ = g.cmd.Process.Kill() }
