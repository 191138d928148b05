package sim

import "github.com/podsim/podsim/internal/runspec"

// A Controller is the program under test. It is started afresh for each run and after each crash, so it should keep
// nothing in package-level variables. Set exactly one of:
//
//	Manager   func(manager.Manager, Env) error               // registers controllers with podsim's manager
//	Run       func(context.Context, *rest.Config, Env) error // uses plain client-go, until the context ends
//	Processes []Process                                      // are programs of their own
//
// The other fields are optional:
//
//   - ManagerOptions returns what the controller's main function gives its manager. Cache and Client are used.
//   - ServiceAccount, as "namespace/name", runs it under that account's RBAC.
//   - Webhooks maps the Service or host that a webhook calls to a process's port. A Manager needs no entry.
//   - StripWebhooks leaves out admission webhooks, conversion webhooks and APIServices.
//   - WholeReconciles orders whole reconciles rather than requests. Set it if a mutex is held across an API call.
type Controller = runspec.Controller

// A Process is one program of a controller. It has a Name, and one of:
//
//	Go   string   // a main package, by path or import path. podsim builds it, and on memory it runs under virtual time
//	Exec []string // a command in any language, which needs a real API server
//
// Args follow either. Env has more variables, Files are written for each run, and Dir is where it runs. It gets KUBECONFIG.
// In all but Dir, ${port.NAME} stands for a free loopback port and ${file.NAME} for a file's path. The next process starts
// once this one's Ready holds.
type Process = runspec.Process

// Readiness says when a process has started: when the port that TCP names accepts connections.
type Readiness = runspec.Readiness

// Env is what a controller's set-up, a stand-in or an action knows of its run.
//
//   - Context ends when the controller crashes or stops, and the next start has a new one. Give it to IndexField, and to
//     goroutines that the set-up starts. For a stand-in or an action it ends with the run.
//   - Namespace is the scenario's own.
//   - Options are the scenario's, over the target's defaults.
//   - Client reads live and is never faulted. The controller under test uses its manager's instead.
//   - NodeUp reports whether a node is really up. Its Node object learns of an outage most of a minute later.
//
// The controller reaches pods, Services and outside hosts by its methods DialContext and HTTPTransport.
type Env = runspec.Env

// A StandIn plays another program of the controller's world, such as a node daemon. It is never faulted or restarted,
// and its calls never overlap.
//
//	Name      string // the actor of its writes in the trace
//	Keys      func(changed *trace.Object) []types.NamespacedName
//	Reconcile func(ctx context.Context, env Env, key types.NamespacedName) (time.Duration, error)
//
// Keys says what to reconcile after an object has changed, and makes no API calls. Reconcile must not sleep. It is called
// again after the duration that it returns, if that is positive, and a second after an error.
type StandIn = runspec.StandIn

// A LogLine is the Text of one line that the controller logged, At a time since the run began.
type LogLine = runspec.LogLine
