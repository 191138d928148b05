// Package kind runs scenarios on a real kind cluster, where the kubelet, the kernel's OOM killer and
// the registry's errors are real.
//
// A small actor program takes the place of each container's process and does what the scenario
// scripts. podsim writes no pod status here: the kubelet does.
//
// It needs Linux, a Docker engine on the same host, and the go command, which builds the actor. It
// keeps its credentials in memory, and never reads or changes the user's kubeconfig.
package kind
