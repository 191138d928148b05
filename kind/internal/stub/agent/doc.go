//go:build linux

// Command agent runs on a kind node, and brings about what needs more than a container's process. Like the stub, it
// needs no module but the standard library.
//
//	serve         be the node's service: its logind, and the keeper of its gauges and its network's configuration
//	uncover       let the kubelet's gauges read true
//	network       be a chained CNI plugin
//	volume CALL   be a FlexVolume driver
package main
