// Package kubeletfake is a kubelet without containers, which fails the way a real one does.
//
// It serves fake nodes in any API server, or in client-go's fake clientset. You script causes (what
// a process, a registry or a node does), and the kubelet turns them into the pod statuses and Events
// that a real kubelet writes, in the same order and with the same delays.
//
// # Running pods
//
// [New] takes a client and [Options]. After [Kubelet.Start], pods that are bound to node-1 run:
//
//	kubelet := kubeletfake.New(client, kubeletfake.Options{Fast: true})
//	err := kubelet.Start(ctx)
//
// Set Options.Bind where there is no scheduler, and Options.Vary to let Options.Seed choose among
// the sequences that real kubelets show.
//
// # Scripts
//
// A [PodScript] in Options.Scripts says how the pods that its [Match] selects behave from their
// start. It holds a [ContainerScript] for each container or image:
//
//   - [Pull] delays or fails the pull of the image.
//   - Each [Run] is one start: how long it lasts, how it ends, and when its probes pass.
//   - [OnTerm] is what the process does on SIGTERM.
//   - [Hook] is how a postStart or preStop hook goes.
//
// This container is killed for want of memory after a minute, and then keeps running:
//
//	kubeletfake.PodScript{Containers: map[string]kubeletfake.ContainerScript{
//		"app": {Runs: []kubeletfake.Run{{After: time.Minute, OOMKill: kubeletfake.OOMMain}, {}}},
//	}}
//
// [Kubelet.Unmatched] tells which scripts no pod got.
//
// # Causes
//
// [Kubelet.Inject] makes a [Cause] happen to a running container now: [Exit], [Kill], [OOMKill],
// [LoseContainer], [Probe] or [Evict]. It returns [ErrNotRunning] until the container runs.
// [Kubelet.Node] does the same for a node, with a [NodeAction] such as [Reboot] or [Down].
//
// # Beside real nodes
//
// Fake nodes have the label and the taint [FakeNodeKey]. The kubelet refuses any other node with
// [ErrRealNode]. If a real one takes the name of its own, it stops: see [Kubelet.Done] and [Kubelet.Err].
//
// # On a virtual clock
//
// A simulator that owns the clock does not call Start. It calls [Kubelet.Register] once, passes each
// change of a Pod or a Node to [Kubelet.Observe], and calls [Kubelet.Step] when [Kubelet.Due] says so.
package kubeletfake
