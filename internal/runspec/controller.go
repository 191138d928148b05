package runspec

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/podsim/podsim/internal/outside"
	"github.com/podsim/podsim/sim/trace"
)

// A Controller is the program under test. Exactly one of Manager, Run and
// Processes is set. It is started afresh for each run and after each crash, so
// it should keep nothing in package-level variables.
type Controller struct {
	// Manager registers controllers with a manager that podsim has built.
	Manager func(manager.Manager, Env) error
	// ManagerOptions, if set, returns the options that the controller's own main function
	// gives its manager. Only Cache and Client are used: selectors, transforms and live reads.
	ManagerOptions func() manager.Options
	// Run is a controller on plain client-go. It returns when ctx ends.
	Run func(ctx context.Context, config *rest.Config, env Env) error
	// Processes are programs of their own. Those that are not built from Go source need a real API server.
	Processes []Process

	// Webhooks maps the Service, or the URL's host, that an admission or conversion webhook
	// calls to a process's port, by name or by number. Any other is an error. A Manager's webhook server answers for all.
	Webhooks map[string]string
	// StripWebhooks leaves out admission webhooks, conversion webhooks and APIServices.
	StripWebhooks bool
	// ServiceAccount, as "namespace/name", runs the controller under that account's
	// RBAC, which Setup supplies.
	ServiceAccount string
	// WholeReconciles makes the memory backend order whole reconciles rather than
	// single requests. A controller that holds a mutex across an API call needs it.
	WholeReconciles bool
}

// Env is what a controller's set-up, a stand-in or an action knows of its run.
type Env struct {
	// Context, for a controller's Manager or Run function, ends when that start of the controller does: at a crash, a
	// stop or the end of the run. Give it to IndexField, and to goroutines that the set-up starts. For a stand-in or an
	// action it ends with the run.
	Context context.Context
	// Namespace is the scenario's own.
	Namespace string
	// Options are the scenario's, over the target's defaults.
	Options map[string]string
	// Client reads live and is never faulted. It is for stand-ins and actions:
	// the controller under test uses its manager's.
	Client client.Client
	// NodeUp reports whether a node is really up. Its Node object learns of an
	// outage only most of a minute later.
	NodeUp func(name string) bool

	outside *outside.Client
	network Network
}

// A StandIn plays another program of the controller's world, such as a node
// daemon. It is never faulted or restarted, and its calls never overlap.
type StandIn struct {
	// Name is the actor of its writes in the trace.
	Name string
	// Keys says what to reconcile after an object has changed. It makes no API calls.
	// When a node goes down or comes up, it is also called with each pod on it.
	Keys func(changed *trace.Object) []types.NamespacedName
	// Reconcile acts on one key, and must not sleep. It is called again after the
	// duration that it returns, if that is positive, and a second after an error.
	Reconcile func(ctx context.Context, env Env, key types.NamespacedName) (time.Duration, error)
}
