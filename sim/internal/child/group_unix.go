//go:build unix

package child

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// A keeper is a shell that runs a command when this process lets go of it, or dies.
type keeper struct {
	shell *exec.Cmd
	leash io.Closer
}

func startKeeper(then string, args ...string) (*keeper, error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", `trap '' HUP INT TERM; echo; read _; ` + then, "podsim-keeper"}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := shell.StdinPipe()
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
	return &keeper{shell, leash}, err
}

// A group is a process group led by a keeper, whose life keeps the group's number from being reused.
type group struct {
	mu     sync.Mutex
	keeper *keeper // nil once the group is dead
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	k, err := startKeeper("kill -KILL 0")
	if err != nil {
		return nil, err
	}
	g := &group{keeper: k}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: k.shell.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) signal(s syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.keeper != nil {
		_ = syscall.Kill(-g.keeper.shell.Process.Pid, s) // It fails only if nobody is left.
	}
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.keeper != nil {
		_ = g.keeper.shell.Wait() // It was killed.
		g.keeper = nil
	}
}

// TempDir makes a private folder that lasts until remove is called or this process ends.
func TempDir(pattern string) (dir string, remove func() error, err error) {
	if dir, err = os.MkdirTemp("", pattern); err != nil {
		return "", nil, err
	}
	// The second try is for what a dying program wrote during the first.
	k, err := startKeeper(`rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, dir)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, sync.OnceValue(func() error {
		_ = k.leash.Close()
		return k.shell.Wait()
	}), nil
}
