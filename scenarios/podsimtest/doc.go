// Package podsimtest tests a Kubernetes controller from "go test" or Ginkgo. It is the only import that a first test needs.
//
// The controller runs unmodified in the test's process, against an API server and a kubelet in memory, on a virtual clock.
// Describe it once, in a [Suite]:
//
//	var suite = podsimtest.Suite{Target: &podsimtest.Target{
//		CRDs:        []string{"config/crd.yaml"},
//		Sample:      podsimtest.MustSample("config/sample.yaml"),
//		AddToScheme: AddToScheme,
//		Controller: podsimtest.Controller{Manager: func(mgr ctrl.Manager, _ podsimtest.Env) error {
//			return (&Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
//		}},
//		Rules: podsimtest.Rules{Settled: []string{"Ready"}},
//	}}
//
//	func TestScenarios(t *testing.T) { suite.RunFiles(t, "testdata") }
//	func TestExplore(t *testing.T)   { suite.Explore(t, podsimtest.ExploreOptions{Runs: 200}) }
//
// # The target
//
// A [Target] is what is under test. Its sample, from [MustSample] or written as [Fields], is the object that scenarios
// create, and objects of that kind are the subjects. [LoadTarget] reads a target from a file.
//
// The [Controller]'s set-up is called for each run and after each crash. Its [Env] has the run's namespace, a context
// that ends when that controller does, and the values of the target's options, each declared as a [Param].
// An [Action] is something that a user or another system does, which scenarios and exploration can then do too.
//
// # Scenarios and exploration
//
// A scenario is a list of causes, such as an OOM kill or a crash of the controller, and of expectations.
// [Suite.RunFiles] runs those in YAML files. [Suite.Parse] reads one from a string, for [Suite.Run], or for
// [Suite.Try], which leaves the verdict to the caller. [Suite.MustLoad] reads files while Ginkgo builds its specs.
//
// [Suite.Explore] generates scenarios, as many as [ExploreOptions] say, and shrinks one that fails to a short file.
// The target's [Exploration] widens or narrows them.
//
// # What must hold
//
// Panics, hot loops and deletions that hang are caught unasked. [Rules] add phases, [Sticky] fields, and any
// [Invariant]. Its [Check] must hold always, or eventually, or within a time in which the controller is undisturbed:
//
//	{Name: "one-pod", Always: podsimtest.MustCEL("size(pods) <= 1")},
//	{Name: "has-a-pod", Eventually: podsimtest.MustCEL("size(pods) == 1"), Within: time.Minute},
//
// A check is made by [MustCEL], or is a function of a [State]. [As] gives the state's [Object] its Go type.
// An invariant's Monitor is a check with memory, and can keep a [Deadline] of its own.
//
// # Systems outside the cluster
//
// Give the reconciler a fake of its cloud or database, and keep the fake's state in an [Outside]. That state survives
// the controller's crashes, actions can change it, and invariants can read it.
//
// # Backends and replay
//
// Set the suite's Backend to [Envtest] for a real API server, on the real clock.
//
// A failure is reported whole, and ends with the command that replays it. PODSIM_SEED sets the seed. PODSIM_HTML
// names a folder that gets an HTML report of each scenario that fails.
//
// Most types here are aliases. Their own packages have the rest: [scenarios] for steps written in Go, [properties]
// for judging a stored trace, and [sim] for stand-ins and for controllers that are programs.
package podsimtest
