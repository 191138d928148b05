package subprocess

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/podsim/podsim/internal/cluster/gobuild"
)

// parentVariable gives a worker its parent's process ID. The parent may be gone before the worker can ask for it.
const parentVariable = "PODSIM_PARENT"

const exitOrphaned = 2

// Command returns what runs this program with other arguments, and the end of what it will print on standard error.
// The program calls [EndWithParent].
func Command(ctx context.Context, args ...string) (*exec.Cmd, *Tail, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	cmd, output := exec.CommandContext(ctx, self, args...), &Tail{}
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), gobuild.Environ(), []string{parentVariable + "=" + strconv.Itoa(os.Getpid())}), output
	keepFromTerminal(cmd)
	return cmd, output, nil
}

// EndWithParent returns a context that ends when the process that called [Command] has. After the grace period,
// this process exits, whatever it is doing.
func EndWithParent(ctx context.Context, grace time.Duration) context.Context {
	parent, err := strconv.Atoi(os.Getenv(parentVariable))
	if err != nil {
		return ctx
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		awaitEnd(parent)
		cancel()
		time.Sleep(grace)
		os.Exit(exitOrphaned)
	}()
	return ctx
}
