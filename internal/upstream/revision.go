package upstream

import "strconv"

// Revision returns the number in a resourceVersion, or 0 if it holds none. The API does not promise that versions of
// different kinds compare, but kube-apiserver takes them all from etcd's one counter.
func Revision(resourceVersion string) uint64 {
	revision, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return revision
}
