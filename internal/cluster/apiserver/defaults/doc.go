// Package defaults fills in what a client left out of a built-in object, as kube-apiserver does.
package defaults
