// Package kubeletfake is a kubelet without containers, which fails the way a real one does.
//
// It serves fake nodes in any API server, or in client-go's fake clientset. You script causes (what
// a process, a registry or a node does), and the kubelet turns them into the pod statuses and Events
// that a real kubelet writes, in the same order and with the same delays.
//
// [Kubelet.Start] runs it on its own. A simulator that owns the clock can instead step it with
// [Kubelet.Observe], [Kubelet.Due] and [Kubelet.Step].
package kubeletfake
