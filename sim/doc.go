// Package sim is a cluster to test a controller in: an API server, nodes with a kubelet, stand-ins for the control
// plane, and a transport that can fault the controller's requests. It records every change, and judges nothing.
//
// A first test needs only package podsimtest. Come here to choose a backend, to describe a controller in full, or to
// add a kubelet to a suite that you have.
//
// # Backends
//
// A [Backend] brings up one [Cluster] for each run.
//
//   - [Memory] needs only Go. Its clock is virtual, so a day passes in milliseconds, and a seed gives the same trace
//     every time.
//   - [Envtest] starts a real kube-apiserver and etcd, for full validation and programs in other languages.
//   - Package kind has a backend with real kubelets.
//
// [Capabilities] say what a backend can do. A scenario that asks for more ends with an [UnsupportedError], and is skipped.
//
// # The controller under test
//
// A [Controller] is started afresh for each run and after each crash. Most are one function, which registers reconcilers
// with a manager that podsim has built:
//
//	sim.Controller{Manager: func(mgr ctrl.Manager, env sim.Env) error {
//		if err := mgr.GetFieldIndexer().IndexField(env.Context, &corev1.Pod{}, "owner", ownerOf); err != nil {
//			return err
//		}
//		return (&Reconciler{Client: mgr.GetClient()}).SetupWithManager(mgr)
//	}}
//
// A controller on plain client-go has a Run function instead, and one in another language a list of [Process] values.
// [Env] gives the functions their context, the run's namespace and its options.
//
// A [StandIn] plays another program that the controller works with, such as a daemon on each node.
// A [Handler] answers its calls to pods and outside hosts.
//
// # Faults
//
// A scenario's api, watch and controller steps are these types in Go:
//
//   - [APIFault] fails the next matching requests with a [Failure], such as [Conflict] or [LostResponse].
//   - [WatchFault] delays or withholds events, so that the controller's cache is stale.
//   - [ControllerFault] crashes, stops or starts the controller.
//
// Each can wait for a [Request]. This one crashes the controller just after it has created a pod:
//
//	sim.ControllerFault{Action: sim.Crash, After: &sim.Request{Verb: sim.Create, Resource: "pods"}}
//
// What happens to pods and nodes is described by package kubeletfake.
//
// # Without a scenario
//
// A backend's Run method takes a [Spec] and a function, which writes objects through the cluster's Env and reads the
// trace with its Next method. The example of [Memory] does so. Package trace has the entries' types.
//
// # In an envtest suite
//
// [Serve] adds the fake kubelet and the stand-ins to an API server that you have started, so that Deployments get
// running pods and deleted owners lose their dependents:
//
//	kubelet, err := sim.Serve(ctx, cfg, sim.ServeOptions{})
//	...
//	err = kubelet.Inject(ctx, pod, "app", kubeletfake.OOMKill{})
package sim
