//go:build unix

package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// A Keeper runs a command when this process lets go of it, or dies. It leads a process group of its own.
type Keeper struct {
	shell *exec.Cmd
	pipe  io.WriteCloser
}

// Start returns once the keeper waits. The shell command finds args in $1 and so on.
func Start(command string, args ...string) (*Keeper, error) {
	const wait = `trap '' HUP INT TERM; echo; told=; while read -r line; do told=$line; done; `
	shell := exec.Command("/bin/sh", append([]string{"-c", wait + command, "podsim-keeper"}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	armed, err := shell.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	_, err = bufio.NewReader(armed).ReadByte()
	return &Keeper{shell, pipe}, err
}

// Group returns the number of its process group.
func (k *Keeper) Group() int { return k.shell.Process.Pid }

// Tell gives the command a process's number, in $told.
func (k *Keeper) Tell(pid int) error {
	_, err := fmt.Fprintln(k.pipe, pid)
	return err
}

// Release has the command run now, and waits for it.
func (k *Keeper) Release() error { return errors.Join(k.pipe.Close(), k.shell.Wait()) }

// Dismiss ends the keeper without running its command.
func (k *Keeper) Dismiss() {
	_ = k.shell.Process.Kill() // It fails only if it has ended.
	_ = k.shell.Wait()
}

// TempDir makes a private folder that lasts until remove is called or this process ends.
func TempDir(pattern string) (dir string, remove func() error, err error) {
	if dir, err = os.MkdirTemp("", pattern); err != nil {
		return "", nil, err
	}
	// The second try is for what a dying program wrote during the first, or made read-only.
	k, err := Start(`rm -rf -- "$1" || { sleep 1; chmod -R u+rwX -- "$1"; rm -rf -- "$1"; }`, dir)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, sync.OnceValue(k.Release), nil
}
