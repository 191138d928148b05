// Package podstreams is the kubelet's part of logs, exec, attach and port-forward on fake nodes.
//
// Each request first goes to the API server, real or not, which authorizes it and finds its pod. Where that would call
// the kubelet, this package answers instead, from what package podnet knows of the pod.
package podstreams
