// Package controlplane finds, installs and runs a real kube-apiserver and etcd, and on request the real
// kube-controller-manager and kube-scheduler. They listen on loopback only, start empty, dial nothing
// that has not been admitted, and end with this process.
package controlplane
