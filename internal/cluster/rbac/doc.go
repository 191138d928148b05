// Package rbac decides what roles and bindings allow, and words a denial, as kube-apiserver does.
package rbac
