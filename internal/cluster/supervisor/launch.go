package supervisor

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/internal/cluster/ctrlmanager"
	"github.com/podsim/podsim/internal/cluster/logs"
	"github.com/podsim/podsim/internal/runspec"
)

// A Launcher runs one instance of a controller, and returns when that has ended. The cause of ctx is
// [context.Canceled] if the instance is told to stop, and another error if it is killed.
type Launcher func(ctx context.Context, l Launch) error

// Launch is what one instance of a controller is given.
type Launch struct {
	// Config leads through the faults.
	Config *rest.Config
	// Env has the instance's own Context.
	Env    runspec.Env
	Output *logs.Output
	// Ready is to be called once the controller is at work.
	Ready func()
}

// BootTime is the virtual time from a controller's start to its first reconcile.
// Its caches sync within that, in an order that would not replay.
const BootTime = time.Second

// ManagerLauncher runs a controller's Manager function. It fills in those of the options that differ between instances.
func ManagerLauncher(setup func(manager.Manager, runspec.Env) error, options ctrlmanager.Options) Launcher {
	return func(ctx context.Context, l Launch) error {
		o := options
		o.Config, o.Logger, o.Ready = l.Config, logs.New(l.Output), l.Ready
		o.Setup = func(mgr manager.Manager) error { return setup(mgr, l.Env) }
		return ctrlmanager.Run(ctx, o)
	}
}

// RunLauncher runs a controller's Run function.
func RunLauncher(run func(context.Context, *rest.Config, runspec.Env) error) Launcher {
	return func(ctx context.Context, l Launch) error {
		defer time.AfterFunc(BootTime, l.Ready).Stop() // It cannot say when it is ready.
		return run(ctx, l.Config, l.Env)
	}
}

// runRecovering turns a panic of the launcher's own goroutine into an error.
func (launcher Launcher) runRecovering(ctx context.Context, l Launch) (err error) {
	defer func() {
		if value := recover(); value != nil {
			l.Output.Panic(fmt.Sprint(value), string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return launcher(ctx, l)
}
