// Package fields takes out of a built-in object what a release of kube-apiserver would not keep.
//
// The Go types are those of the client-go that podsim is built with, and so have fields that an older server has never
// heard of. They also have fields behind feature gates that are off, which a server reads and then drops without a word.
package fields
