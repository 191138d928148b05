// Package kind runs scenarios on a real kind cluster, where the kubelet, the kernel's OOM killer and
// the registry's errors are real.
//
// A small stub program takes the place of each container's process and does what the scenario
// scripts. podsim writes no pod status here: the kubelet does.
//
// It needs Linux, a Docker engine on the same host, and the go command, which builds the stub. It
// keeps its credentials in memory, and never reads or changes the user's kubeconfig.
//
// # Running scenarios
//
// [New] returns a [Backend], which goes wherever a sim.Backend does. The cluster comes up with the
// first run, and [Backend.Close] deletes it:
//
//	backend := kind.New(kind.Options{})
//	defer backend.Close()
//	result := scenarios.Run(ctx, scenario, scenarios.RunOptions{Backend: backend})
//
// Runs share the cluster, each in a namespace of its own. One that touches a node has the cluster to
// itself. A scenario that real nodes cannot bring about is skipped, with the reason.
//
// # Choosing the cluster
//
// In [Options], Name and Keep use one cluster again and again, and Image and Workers shape a new one.
// FakeNodes adds nodes that the fake kubelet serves. RealImages names images that run as they are,
// without the stub.
//
// # Looking inside
//
// [Backend.Config] gives an administrator's access to the cluster, and [Backend.NodeLogs] what its
// kubelets and container runtimes have logged.
package kind
