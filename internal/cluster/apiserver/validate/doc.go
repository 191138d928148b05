// Package validate judges built-in objects. It knows all of kube-apiserver's rules for metadata and
// CRDs, and of the other kinds' rules those that controllers commonly break.
package validate
