//go:build unix

package childprocess

import (
	"os/exec"
	"sync"
	"syscall"

	"github.com/podsim/podsim/internal/keeper"
)

// A group is a process group led by a keeper, so that the group's number is not reused while that runs.
type group struct {
	mu     sync.Mutex
	keeper *keeper.Keeper // nil once the group is dead
	// program is also the number of the group that it leads if it has left the keeper's, as timeout and setsid do.
	program int
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	k, err := keeper.Start(`[ -z "$told" ] || kill -s KILL -- "-$told"; kill -s KILL 0`)
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: k.Group()}
	if err := cmd.Start(); err != nil {
		k.Dismiss()
		return nil, err
	}
	_ = k.Tell(cmd.Process.Pid) // It fails only if the program has killed its own group already.
	return &group{keeper: k, program: cmd.Process.Pid}, nil
}

func (g *group) signal(s syscall.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.keeper != nil {
		// Each fails only if nobody is in the group.
		_ = syscall.Kill(-g.keeper.Group(), s)
		_ = syscall.Kill(-g.program, s)
	}
}

func (g *group) kill() {
	g.signal(syscall.SIGKILL)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.keeper != nil {
		g.keeper.Dismiss()
		g.keeper = nil
	}
}
